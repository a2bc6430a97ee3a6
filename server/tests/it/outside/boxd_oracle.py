"""A server from boxd's own stubs, which passes each call on to the stand-in.

It prints its address. When stdin closes, it prints each method's first request as
boxd reads it, and the messages, in either direction, that had an unknown field.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
from boxd._generated import api_pb2, api_pb2_grpc
from google.protobuf.json_format import MessageToDict

upstream = api_pb2_grpc.BoxdApiStub(grpc.insecure_channel(sys.argv[1][len("http://") :]))
seen = {"unknown": []}


def checked(message):
    size = message.ByteSize()
    message.DiscardUnknownFields()
    if message.ByteSize() != size:
        seen["unknown"].append(message.DESCRIPTOR.name)
    return message


def relay(method):
    def noted(request):
        if method.name not in seen:
            seen[method.name] = MessageToDict(request, preserving_proto_field_name=True)
        return checked(request)

    def call(request, context):
        sent = map(noted, request) if method.client_streaming else noted(request)
        key = [it for it in context.invocation_metadata() if it[0] == "authorization"]
        return getattr(upstream, method.name)(sent, metadata=key)

    def single(request, context):
        try:
            return checked(call(request, context))
        except grpc.RpcError as error:
            context.abort(error.code(), error.details())

    def stream(request, context):
        replies = call(request, context)
        context.add_callback(replies.cancel)
        try:
            yield from map(checked, replies)
        except grpc.RpcError as error:
            context.abort(error.code(), error.details())

    return stream if method.server_streaming else single


servicer = api_pb2_grpc.BoxdApiServicer()
for each in api_pb2.DESCRIPTOR.services_by_name["BoxdApi"].methods:
    setattr(servicer, each.name, relay(each))
server = grpc.server(ThreadPoolExecutor(32))
api_pb2_grpc.add_BoxdApiServicer_to_server(servicer, server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(f"http://127.0.0.1:{port}", flush=True)
sys.stdin.read()
print(json.dumps(seen), flush=True)
server.stop(0)
