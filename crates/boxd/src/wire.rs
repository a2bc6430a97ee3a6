//! The fields that forq uses, under boxd's numbers. Messages of one shape share a type.

use std::collections::BTreeMap;

pub const SERVICE: &str = "/boxd.api.v1.BoxdApi/";

pub type Labels = BTreeMap<String, String>;

// prost reads a field's type by its tokens, so they are passed on untouched.
macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident $fields:tt)*) => {
        $($(#[$doc])* #[derive(Clone, PartialEq, prost::Message)] pub struct $name $fields)*
    };
}

messages! {
    /// A machine's or a snapshot's.
    Name {
        #[prost(string, tag = "1")] pub name: String,
    }
    Identity {
        #[prost(string, tag = "1")] pub user_id: String,
        #[prost(string, tag = "5")] pub display_name: String,
    }
    MachineLimit {
        #[prost(uint32, tag = "3")] pub max_vms: u32,
        #[prost(uint32, tag = "4")] pub vm_count: u32,
    }
    CreateVm {
        #[prost(string, tag = "1")] pub name: String,
        #[prost(message, optional, tag = "8")] pub config: Option<VmConfig>,
        #[prost(message, optional, tag = "15")] pub spec: Option<MachineSpec>,
        #[prost(uint64, optional, tag = "16")] pub delete_after_secs: Option<u64>,
    }
    CreateVmFromSnapshot {
        #[prost(string, tag = "1")] pub snapshot: String,
        #[prost(string, tag = "2")] pub name: String,
        #[prost(message, optional, tag = "3")] pub config: Option<VmConfig>,
        #[prost(message, optional, tag = "7")] pub spec: Option<MachineSpec>,
        #[prost(uint64, optional, tag = "8")] pub delete_after_secs: Option<u64>,
    }
    ForkVm {
        #[prost(string, tag = "1")] pub source_vm_id: String,
        #[prost(string, tag = "2")] pub name: String,
        #[prost(message, optional, tag = "3")] pub config: Option<VmConfig>,
        #[prost(bool, tag = "6")] pub isolated: bool,
        #[prost(btree_map = "string, string", tag = "7")] pub labels: Labels,
        #[prost(uint64, optional, tag = "8")] pub delete_after_secs: Option<u64>,
    }
    MachineSpec {
        #[prost(uint32, tag = "1")] pub version: u32,
        #[prost(btree_map = "string, string", tag = "4")] pub labels: Labels,
        #[prost(bool, tag = "6")] pub isolated: bool,
        #[prost(string, repeated, tag = "7")] pub egress: Vec<String>,
    }
    VmConfig {
        #[prost(message, optional, tag = "4")] pub srf: Option<SrfConfig>,
        #[prost(message, optional, tag = "5")] pub network: Option<NetworkConfig>,
    }
    SrfConfig {
        #[prost(uint32, optional, tag = "1")] pub auto_suspend_timeout_secs: Option<u32>,
    }
    NetworkConfig {
        #[prost(bool, optional, tag = "1")] pub ssh: Option<bool>,
    }
    Vm {
        #[prost(string, tag = "1")] pub vm_id: String,
        #[prost(string, tag = "2")] pub name: String,
        #[prost(string, tag = "5")] pub status: String,
        #[prost(uint32, tag = "8")] pub auto_suspend_timeout_secs: u32,
        #[prost(string, tag = "12")] pub access_domain: String,
        #[prost(bool, tag = "26")] pub isolated: bool,
        #[prost(string, repeated, tag = "28")] pub egress_allow: Vec<String>,
        #[prost(int64, tag = "30")] pub delete_at_ms: i64,
        #[prost(btree_map = "string, string", tag = "34")] pub labels: Labels,
    }
    ListVms {
        #[prost(string, repeated, tag = "3")] pub label_selector: Vec<String>,
    }
    Vms {
        #[prost(message, repeated, tag = "1")] pub vms: Vec<Vm>,
    }
    SetTimer {
        #[prost(string, tag = "1")] pub vm_id: String,
        #[prost(uint64, tag = "2")] pub secs: u64,
    }
    UpdateVmLabels {
        #[prost(string, tag = "1")] pub vm: String,
        #[prost(btree_map = "string, string", tag = "2")] pub set: Labels,
    }
    SetProxyPort {
        #[prost(string, tag = "3")] pub port: String,
        #[prost(string, tag = "4")] pub vm: String,
    }
    CreateSnapshot {
        #[prost(string, tag = "1")] pub vm: String,
        #[prost(string, tag = "2")] pub name: String,
    }
    SnapshotInfo {
        #[prost(string, tag = "2")] pub name: String,
        #[prost(string, tag = "4")] pub status: String,
    }
    Snapshot {
        #[prost(message, optional, tag = "1")] pub snapshot: Option<SnapshotInfo>,
    }
    Snapshots {
        #[prost(message, repeated, tag = "1")] pub snapshots: Vec<SnapshotInfo>,
    }
    ExecChunk {
        #[prost(bytes = "vec", tag = "1")] pub data: Vec<u8>,
        #[prost(bool, tag = "2")] pub stdin: bool,
        #[prost(string, tag = "4")] pub command: String,
        #[prost(string, tag = "5")] pub vm_id: String,
        #[prost(int32, tag = "6")] pub exit_code: i32,
        #[prost(bool, tag = "10")] pub is_stderr: bool,
    }
    FsWriteChunk {
        #[prost(string, tag = "1")] pub vm_id: String,
        #[prost(bytes = "vec", tag = "2")] pub path: Vec<u8>,
        #[prost(uint32, optional, tag = "3")] pub mode: Option<u32>,
        #[prost(uint64, optional, tag = "4")] pub expected_size: Option<u64>,
        #[prost(bytes = "vec", tag = "5")] pub data: Vec<u8>,
    }
    Written {
        #[prost(uint64, tag = "1")] pub bytes_written: u64,
    }
}
