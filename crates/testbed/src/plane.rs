//! Starting, killing and restarting etcd, the API server and the controller manager.

mod backup;
mod link;
mod second_server;

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use http::Method;
use parking_lot::Mutex;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::watch;

pub use self::link::Link;
pub use self::second_server::SecondServer;
use crate::http_client::{Reply, call};
use crate::kubeconfig::{Access, Kubeconfig};
use crate::leftovers::scratch_dir;
use crate::process::Process;
use crate::tools;
use crate::wait::{PATIENCE, eventually_within};

/// The DER that turns a P-256 point into a SubjectPublicKeyInfo (RFC 5480).
const P256_KEY_HEADER: &[u8] =
    b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";

/// Whether kube-controller-manager runs. No kubelet or scheduler does, either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controllers {
    Off,
    On,
}

/// Its processes and files go when it is dropped, or else when this process ends.
pub struct ControlPlane {
    controllers: Option<Process>,
    api_server: Mutex<Option<Process>>,
    etcd: Mutex<Process>,
    restored: watch::Sender<Position>,
    admin: Kubeconfig,
    layout: Arc<Layout>,
}

/// A place in etcd's history. The revision alone is none, since a restore takes it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub restores: u64,
    pub revision: u64,
}

struct Layout {
    folder: TempDir,
    etcd: SocketAddr,
    api_server: SocketAddr,
    /// For every API server, at every start.
    flags: Vec<String>,
}

impl ControlPlane {
    pub fn start(controllers: Controllers) -> Result<Self> {
        Self::start_with(controllers, &[])
    }

    /// With more flags for the API server.
    pub fn start_with(controllers: Controllers, flags: &[&str]) -> Result<Self> {
        let flags = flags.iter().map(|flag| (*flag).to_owned()).collect();
        let layout = Layout { folder: scratch_dir(), etcd: free_address()?, api_server: free_address()?, flags };
        let token = layout.write_credentials()?;
        let etcd = layout.start_etcd()?;
        let api_server = layout.start_api_server(&[])?;
        let authority = wait_on(&api_server, "the API server's certificate", || layout.read_certificate())?;
        let access = Access {
            address: layout.api_server,
            authority: authority.into(),
            token,
            namespace: "default".to_owned(),
            discovery: Arc::default(),
        };
        let admin = Kubeconfig::write(access);
        wait_until_ready(&api_server, &admin)?;
        let mut plane = Self {
            controllers: None,
            api_server: Mutex::new(Some(api_server)),
            etcd: Mutex::new(etcd),
            restored: watch::Sender::default(),
            admin,
            layout: Arc::new(layout),
        };
        if controllers == Controllers::On {
            plane.controllers = Some(plane.start_controllers()?);
        }
        Ok(plane)
    }

    /// A member of `system:masters`.
    pub fn admin(&self) -> &Kubeconfig {
        &self.admin
    }

    /// With SIGKILL.
    pub fn kill_api_server(&self) {
        self.api_server.lock().take();
    }

    /// On the same port, with the same certificate and data. Returns once it is ready.
    pub fn start_api_server(&self) -> Result<()> {
        let mut slot = self.api_server.lock();
        ensure!(slot.is_none(), "the API server is already running");
        wait_until_ready(slot.insert(self.layout.start_api_server(&[])?), &self.admin)
    }

    /// With more flags, which last until its next start.
    pub fn restart_api_server_with(&self, flags: &[String]) -> Result<()> {
        let mut slot = self.api_server.lock();
        slot.take();
        wait_until_ready(slot.insert(self.layout.start_api_server(flags)?), &self.admin)
    }

    /// Makes etcd forget its history. The API server answers a watch from its own cache, so a client meets 410 Gone
    /// when it continues a list, or resumes a watch after a restart.
    pub fn compact(&self) -> Result<()> {
        // etcd refuses to compact to the same revision twice, so make a new one.
        let request = json!({"revision": new_revision(self.layout.etcd)?, "physical": true});
        call_etcd(self.layout.etcd, "kv/compaction", &request).map(drop)
    }

    pub(crate) fn etcd_address(&self) -> SocketAddr {
        self.layout.etcd
    }

    /// Where etcd stood right after its last restore.
    pub(crate) fn restored(&self) -> watch::Receiver<Position> {
        self.restored.subscribe()
    }

    /// The API server's private key in PEM, with which a proxy stands in for it.
    pub(crate) fn serving_key(&self) -> Result<Vec<u8>> {
        Ok(fs::read(self.layout.file("certs/apiserver.key"))?)
    }

    fn start_controllers(&self) -> Result<Process> {
        let mut command = self.layout.command("kube-controller-manager")?;
        command.arg("--kubeconfig").arg(self.admin.path());
        command.args(["--leader-elect=false", "--secure-port=0", "--flex-volume-plugin-dir=flex"]);
        command.args(["--service-account-private-key-file=accounts.key", "--kube-api-qps=200", "--kube-api-burst=400"]);
        let process = Process::start(command, &[])?;
        let api = self.admin.api();
        wait_on(&process, "the controllers", || api.get("ServiceAccount", "default"))?;
        Ok(process)
    }
}

impl Layout {
    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &str) -> Result<Command> {
        let mut command = Command::new(tools::folder()?.join(program));
        command.env_clear().current_dir(self.folder.path());
        Ok(command)
    }

    /// Writes the key that signs service account tokens, and returns the admin's token.
    fn write_credentials(&self) -> Result<String> {
        let (random, algorithm) = (SystemRandom::new(), &ECDSA_P256_SHA256_ASN1_SIGNING);
        let private = EcdsaKeyPair::generate_pkcs8(algorithm, &random).ok().context("generate a key")?;
        let pair = EcdsaKeyPair::from_pkcs8(algorithm, private.as_ref(), &random).ok().context("read the new key")?;
        let public = [P256_KEY_HEADER, pair.public_key().as_ref()].concat();
        fs::write(self.file("accounts.key"), pem::encode(&pem::Pem::new("PRIVATE KEY", private.as_ref())))?;
        fs::write(self.file("accounts.pub"), pem::encode(&pem::Pem::new("PUBLIC KEY", public)))?;
        let secret: [u8; 16] = ring::rand::generate(&random).ok().context("generate a token")?.expose();
        let token = format!("{:032x}", u128::from_be_bytes(secret));
        fs::write(self.file("tokens.csv"), format!("{token},admin,admin,system:masters\n"))?;
        Ok(token)
    }

    fn start_etcd(&self) -> Result<Process> {
        let (client, peer) = (format!("http://{}", self.etcd), format!("http://{}", free_address()?));
        let mut command = self.command("etcd")?;
        command.env("ETCD_UNSUPPORTED_ARCH", tools::architecture());
        command.args(["--data-dir=etcd", "--unsafe-no-fsync", "--logger=zap", "--log-level=error"]);
        command.args(["--listen-client-urls", &client, "--advertise-client-urls", &client]);
        command.args(["--listen-peer-urls", &peer, "--initial-advertise-peer-urls", &peer]);
        command.arg(format!("--initial-cluster=default={peer}"));
        let process = Process::start(command, &[])?;
        // A write, so that the API server never knows revision 1, and the proxy can use that as an expired version.
        wait_on(&process, "etcd", || new_revision(self.etcd))?;
        Ok(process)
    }

    fn start_api_server(&self, flags: &[String]) -> Result<Process> {
        self.start_api_server_at(self.api_server, flags)
    }

    fn start_api_server_at(&self, address: SocketAddr, flags: &[String]) -> Result<Process> {
        let mut command = self.command("kube-apiserver")?;
        command.arg(format!("--etcd-servers=http://{}", self.etcd));
        command.arg(format!("--secure-port={}", address.port()));
        command.args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=127.96.0.0/16",
            "--cert-dir=certs",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://127.0.0.1",
            "--service-account-key-file=accounts.pub",
            "--service-account-signing-key-file=accounts.key",
            // Without controllers a namespace has no default account, and this would refuse every Pod.
            "--disable-admission-plugins=ServiceAccount",
        ]);
        command.args(&self.flags).args(flags);
        // Tests are short of CPU, not of memory.
        command.env("GOGC", "300");
        Process::start(command, &[])
    }

    /// The key is written last, so the certificate is whole once the key is there.
    fn read_certificate(&self) -> Result<String> {
        fs::metadata(self.file("certs/apiserver.key"))?;
        Ok(fs::read_to_string(self.file("certs/apiserver.crt"))?)
    }
}

/// One call of etcd's JSON gateway.
pub(crate) fn call_etcd(address: SocketAddr, method: &str, request: &Value) -> Result<Value> {
    call(address, Method::POST, &format!("/v3/{method}"), request.to_string()).and_then(Reply::success)
}

/// etcd's gateway writes 64-bit numbers as strings.
pub(crate) fn revision_in(field: &Value) -> Result<u64> {
    Ok(field.as_str().context("etcd sent no revision")?.parse()?)
}

fn new_revision(etcd: SocketAddr) -> Result<u64> {
    revision_in(&call_etcd(etcd, "kv/put", &json!({"key": "AA=="}))?["header"]["revision"])
}

/// Below the range that the kernel hands out, so that no connection takes the port while its server restarts.
fn free_address() -> Result<SocketAddr> {
    // A port stays free until its server has started, so they are taken in turn, and none is handed out twice.
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(10_000..25_000).into());
    let mut ports = std::iter::repeat_with(|| NEXT.fetch_add(1, Ordering::Relaxed)).take(100);
    let listener = ports.find_map(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok());
    Ok(listener.context("find a free port on 127.0.0.1")?.local_addr()?)
}

fn wait_until_ready(api_server: &Process, admin: &Kubeconfig) -> Result<()> {
    let api = admin.api();
    wait_on(api_server, "the API server", || {
        let reply = api.get_path("/readyz")?;
        ensure!(reply.code == 200, "{}", reply.body);
        api.get_path("/api/v1/namespaces/default")?.success().map(drop)
    })
}

/// Waits for a server to come up, and gives up as soon as it has exited.
pub(crate) fn wait_on<T>(server: &Process, what: &str, mut probe: impl FnMut() -> Result<T>) -> Result<T> {
    eventually_within(PATIENCE * 2, what, || if server.is_running() { probe().map(Some) } else { Ok(None) })
        .and_then(|found| found.with_context(|| format!("the process exited while we waited for {what}")))
        .map_err(|error| anyhow::anyhow!("{error:#}. Its last output:\n{}", server.last_words()))
}
