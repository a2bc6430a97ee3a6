"""boxd's own client, from a machine's creation to its fork's end."""

import sys

from boxd import Boxd

boxd = Boxd(base_url=sys.argv[1], api_key=sys.argv[2])
machines = boxd.machines
assert boxd.orgs.get_machine_limit().max_vms == 10

golden = machines.create("golden", delete_after=60)
machines.wait_until_ready(golden.id, poll_interval=0.01)
machines.fs.write(golden.id, "notes/one", b"kept")

fork = machines.fork(golden.id, "fork", isolated=True, labels={"a": "b"}, auto_suspend_timeout=0)
ready = machines.wait_until_ready(fork.id, poll_interval=0.01)
assert (ready.status, ready.labels) == ("running", {"a": "b"}), ready
ran = machines.exec(fork.id, "cat notes/one; rm notes/one; echo oops >&2; exit 3")
assert (ran.stdout, ran.stderr, ran.exit_code) == ("kept", "oops\n", 3), ran
assert machines.exec(golden.id, ["ls", "notes"]).stdout == "one\n"
assert [it.name for it in machines.list(labels={"a": "b"})] == ["fork"]

for machine in (fork, golden):
    machines.delete(machine.id)
