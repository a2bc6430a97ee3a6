//! The methods, by name.

use std::future::ready;
use std::sync::Arc;

use forq_boxd::wire::{self, Name, SERVICE, SetTimer, SnapshotInfo};
use hyper::body::Incoming;
use hyper::{Request, Response};
use prost::Message;
use tonic::Status;
use tonic::body::Body;
use tonic::server::Grpc;
use tonic_prost::ProstCodec;

use super::machines::{Order, Source, in_seconds};
use super::{KEY, Machine, Service, streams};

struct Call<'a> {
    service: &'a Service,
    method: &'a str,
    request: Request<Incoming>,
}

impl Call<'_> {
    async fn with<In: Message + Default + 'static, Out: Message + 'static>(
        self,
        handle: impl Fn(In) -> Result<Out, Status>,
    ) -> Response<Body> {
        let Self { service, method, request } = self;
        let handle = tower::service_fn(|request: tonic::Request<In>| {
            let reply = handle(request.into_inner()).map(tonic::Response::new);
            let is_lost = service.world().lost_replies.remove(method);
            ready(if is_lost { Err(Status::unavailable("connection reset")) } else { reply })
        });
        Grpc::new(ProstCodec::default()).unary(handle, request).await
    }
}

pub(super) async fn answer(shared: Arc<Service>, request: Request<Incoming>) -> Response<Body> {
    if request.headers().get("authorization").is_none_or(|it| *it != format!("Bearer {KEY}")) {
        return Status::unauthenticated("unknown API key").into_http();
    }
    let (method, service) = (request.uri().path().replace(SERVICE, ""), &*shared);
    let change = |name: &str, change: &dyn Fn(&mut Machine)| service.with_machine(name, change);
    let info = |name: &String| SnapshotInfo { name: name.clone(), status: "ready".to_owned() };
    let no_snapshot = || Status::not_found("no such snapshot");
    let call = Call { service, method: &method, request };
    match call.method {
        "Exec" => streams::exec(shared.clone(), call.request).await,
        "FsWrite" => streams::write(shared.clone(), call.request).await,
        "Whoami" => {
            call.with(|()| {
                Ok(wire::Identity { user_id: "u1".into(), display_name: "stand-in".into() })
            })
            .await
        }
        "GetOrgMachineLimit" => {
            call.with(|()| {
                let world = service.world();
                Ok(wire::MachineLimit {
                    max_vms: world.max_machines,
                    vm_count: world.machines.len() as u32,
                })
            })
            .await
        }
        "CreateVm" => {
            call.with(|it: wire::CreateVm| {
                service.create(
                    Source::Image,
                    Order {
                        name: it.name,
                        config: it.config,
                        spec: it.spec,
                        life: it.delete_after_secs,
                    },
                )
            })
            .await
        }
        "CreateVmFromSnapshot" => {
            call.with(|it: wire::CreateVmFromSnapshot| {
                service.create(
                    Source::Snapshot(it.snapshot),
                    Order {
                        name: it.name,
                        config: it.config,
                        spec: it.spec,
                        life: it.delete_after_secs,
                    },
                )
            })
            .await
        }
        "ForkVm" => {
            call.with(|it: wire::ForkVm| {
                let spec = Some(wire::MachineSpec {
                    isolated: it.isolated,
                    labels: it.labels,
                    ..Default::default()
                });
                service.create(
                    Source::Machine(it.source_vm_id),
                    Order { name: it.name, config: it.config, spec, life: it.delete_after_secs },
                )
            })
            .await
        }
        "GetVm" => call.with(|Name { name }| service.look_at(&name)).await,
        "ListVms" => {
            call.with(|_: wire::ListVms| {
                Ok(wire::Vms {
                    vms: service.world().machines.values().map(|it| it.record.clone()).collect(),
                })
            })
            .await
        }
        "DestroyVm" => call.with(|Name { name }| service.destroy(&name)).await,
        "WakeVm" => {
            call.with(|Name { name }| change(&name, &|it| it.record.status = "starting".into()))
                .await
        }
        "SetDeleteAfter" => {
            call.with(|SetTimer { vm_id, secs }| {
                change(&vm_id, &|it| it.record.delete_at_ms = in_seconds(secs))
            })
            .await
        }
        "SetAutoHibernateTimeout" => {
            call.with(|SetTimer { vm_id, .. }| change(&vm_id, &|_| ())).await
        }
        "UpdateVmLabels" => {
            call.with(|wire::UpdateVmLabels { vm, set }| {
                change(&vm, &|it| it.record.labels.extend(set.clone()))
            })
            .await
        }
        "SetProxyPort" => {
            call.with(|wire::SetProxyPort { vm, port }| change(&vm, &|it| it.route = port.clone()))
                .await
        }
        "CreateSnapshot" => {
            call.with(|wire::CreateSnapshot { vm, name }| service.save(&vm, name)).await
        }
        "GetSnapshot" => {
            call.with(|Name { name }| {
                let is_there = service.world().snapshots.contains_key(&name);
                is_there
                    .then(|| wire::Snapshot { snapshot: Some(info(&name)) })
                    .ok_or_else(no_snapshot)
            })
            .await
        }
        "ListSnapshots" => {
            call.with(|()| {
                Ok(wire::Snapshots {
                    snapshots: service.world().snapshots.keys().map(info).collect(),
                })
            })
            .await
        }
        "DeleteSnapshot" => {
            call.with(|Name { name }| {
                service.world().snapshots.remove(&name).map(drop).ok_or_else(no_snapshot)
            })
            .await
        }
        other => Status::unimplemented(other).into_http(),
    }
}
