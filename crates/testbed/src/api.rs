//! Reading and writing objects as JSON.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use http::{Method, Request, request};
use serde_json::{Value, json};

use crate::discovery::Discovery;
use crate::http_client::Reply;
use crate::kubeconfig::Kubeconfig;
use crate::runtime::{RUNTIME, block_on};
use crate::wait::eventually;

const CALL_TIMEOUT: Duration = Duration::from_secs(60);
const MERGE_PATCH: &str = "application/merge-patch+json";

/// A blocking client. Kinds are named as `Deployment` or `Event.events.k8s.io`, and objects lie in its namespace.
#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    namespace: String,
    discovery: Arc<Discovery>,
}

impl Api {
    pub(crate) fn connect(kubeconfig: &Kubeconfig) -> Result<Self> {
        let _runtime = RUNTIME.enter();
        let client = kube::Client::try_from(kubeconfig.config())?;
        Ok(Self {
            client,
            namespace: kubeconfig.namespace().to_owned(),
            discovery: kubeconfig.access.discovery.clone(),
        })
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn in_namespace(&self, namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..self.clone() }
    }

    /// A forced server-side apply. For a CRD it returns once the kind is served.
    pub fn apply(&self, object: &Value) -> Result<Value> {
        let name = object["metadata"]["name"].as_str().context("the object has no name")?;
        let path =
            format!("{}/{name}?fieldManager=testbed&force=true&fieldValidation=Strict", self.collection_of(object)?);
        let applied = self.write(Method::PATCH, &path, "application/apply-patch+yaml", object)?;
        if applied["kind"] == "CustomResourceDefinition" {
            self.wait_until_served(&applied)?;
        }
        Ok(applied)
    }

    pub fn apply_yaml(&self, documents: &str) -> Result<Vec<Value>> {
        parse_yaml(documents)?.iter().map(|object| self.apply(object)).collect()
    }

    pub fn create(&self, object: &Value) -> Result<Value> {
        self.post(&self.collection_of(object)?, object)
    }

    pub fn get(&self, kind: &str, name: &str) -> Result<Value> {
        self.find(kind, name)?.with_context(|| format!("there is no {kind} {name} in {}", self.namespace))
    }

    pub fn find(&self, kind: &str, name: &str) -> Result<Option<Value>> {
        let reply = self.get_path(&self.path(kind, name)?)?;
        if reply.code == 404 { Ok(None) } else { reply.success().map(Some) }
    }

    pub fn list(&self, kind: &str) -> Result<Vec<Value>> {
        Ok(items(&self.get_path(&self.collection(kind)?)?.success()?["items"]).to_vec())
    }

    /// A JSON merge patch.
    pub fn patch(&self, kind: &str, name: &str, patch: &Value) -> Result<Value> {
        self.write(Method::PATCH, &self.path(kind, name)?, MERGE_PATCH, patch)
    }

    /// Merges `status` into the status subresource.
    pub fn patch_status(&self, kind: &str, name: &str, status: &Value) -> Result<Value> {
        self.write(
            Method::PATCH,
            &format!("{}/status", self.path(kind, name)?),
            MERGE_PATCH,
            &json!({"status": status}),
        )
    }

    /// Deletes at once: no kubelet would end a grace period, and no collector may be there to orphan a Job's Pods.
    pub fn delete(&self, kind: &str, name: &str) -> Result<()> {
        let options = json!({"gracePeriodSeconds": 0, "propagationPolicy": "Background"});
        self.write(Method::DELETE, &self.path(kind, name)?, "application/json", &options).map(drop)
    }

    pub fn get_path(&self, path: &str) -> Result<Reply> {
        self.send(Request::get(path), Vec::new())
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.write(Method::POST, path, "application/json", body)
    }

    /// Any request, whatever the code of its reply.
    pub fn send(&self, request: request::Builder, body: Vec<u8>) -> Result<Reply> {
        let (client, request) = (self.client.clone(), request.body(body.into())?);
        let exchange = async move { Reply::read(client.send(request).await?).await };
        block_on(async { tokio::time::timeout(CALL_TIMEOUT, exchange).await? })
    }

    /// The URL path of one object.
    pub fn path(&self, kind: &str, name: &str) -> Result<String> {
        Ok(format!("{}/{name}", self.collection(kind)?))
    }

    /// The URL path of all objects of a kind.
    pub fn collection(&self, kind: &str) -> Result<String> {
        Ok(self.discovery.by_name(self, kind)?.path(&self.namespace))
    }

    fn collection_of(&self, object: &Value) -> Result<String> {
        let api_version = object["apiVersion"].as_str().context("the object has no apiVersion")?;
        let kind = object["kind"].as_str().context("the object has no kind")?;
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or(&self.namespace);
        Ok(self.discovery.by_version(self, api_version, kind)?.path(namespace))
    }

    fn write(&self, method: Method, path: &str, content_type: &str, body: &Value) -> Result<Value> {
        let request = Request::builder().method(&method).uri(path).header("content-type", content_type);
        self.send(request, serde_json::to_vec(body)?)
            .and_then(Reply::success)
            .with_context(|| format!("{method} {path}"))
    }

    fn wait_until_served(&self, crd: &Value) -> Result<()> {
        let spec = &crd["spec"];
        let (Some(group), Some(kind)) = (spec["group"].as_str(), spec["names"]["kind"].as_str()) else { return Ok(()) };
        if !items(&spec["versions"]).iter().any(|version| version["served"] == true) {
            return Ok(());
        }
        eventually(&format!("the server to serve {kind}"), || {
            let collection = self.collection(&format!("{kind}.{group}"))?;
            // Our own discovery may still know the kind from an earlier CRD of this name.
            if collection.contains("/namespaces/") != (spec["scope"] == "Namespaced") {
                self.discovery.forget(group, kind);
                bail!("discovery gives it the other scope");
            }
            let root = collection.split('/').take(4).collect::<Vec<_>>().join("/");
            let served = self.get_path(&root)?.success()?;
            ensure!(items(&served["resources"]).iter().any(|resource| resource["kind"] == kind), "discovery lacks it");
            let reply = self.get_path(&format!("{collection}?limit=1"))?;
            ensure!(reply.code == 200, "a list is answered with {}", reply.code);
            Ok(())
        })
    }
}

/// The elements of an array; none for anything else.
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// The documents of a YAML stream, without the empty ones.
pub fn parse_yaml(documents: &str) -> Result<Vec<Value>> {
    let options = serde_saphyr::options! { budget: None };
    let parsed: Vec<Value> = serde_saphyr::from_multiple_with_options(documents, options).context("parse YAML")?;
    Ok(parsed.into_iter().filter(|document| !document.is_null()).collect())
}
