//! Checks the server's certificate as Go does, and presents the client's.

mod roots;

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};

use self::roots::Roots;
use crate::Error;
use crate::kubeconfig::Cluster;
use crate::options::given;
use crate::reload::Reloading;

#[allow(deprecated, reason = "kube is built on ring too; the post-quantum provider would add a large C library")]
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    use crypto::ring::kx_group::{SECP256R1, SECP384R1, X25519};
    // The default puts P-384 first, which adds about 2 ms to each handshake. This is the order of Go's clients.
    Arc::new(CryptoProvider { kx_groups: vec![X25519, SECP256R1, SECP384R1], ..crypto::ring::default_provider() })
});

pub struct Tls {
    trust: Arc<Trust>,
    server_name: Option<ServerName<'static>>,
}

enum Trust {
    /// The kubeconfig's certificate authority.
    Roots(Reloading<Arc<Roots>>),
    /// The operating system's authorities, loaded at the first handshake: a plain-HTTP server needs none.
    System(OnceLock<Result<rustls_platform_verifier::Verifier, rustls::Error>>),
    /// `insecure-skip-tls-verify`.
    Anyone,
}

impl Tls {
    pub fn new(cluster: &Cluster) -> Result<Self, Error> {
        let has_authority =
            given(&cluster.certificate_authority).or(given(&cluster.certificate_authority_data)).is_some();
        let trust = match (has_authority, cluster.insecure_skip_tls_verify.unwrap_or(false)) {
            (true, true) => {
                return Err(Error::cluster(
                    "insecure-skip-tls-verify",
                    "a certificate authority is set too; remove one",
                ));
            }
            (true, false) => {
                let cluster = cluster.clone();
                Trust::Roots(Reloading::new(move || Roots::read(&cluster).map(Arc::new))?)
            }
            (false, true) => Trust::Anyone,
            (false, false) => Trust::System(OnceLock::new()),
        };
        let server_name = given(&cluster.tls_server_name).map(|name| ServerName::try_from(name.to_owned()));
        let server_name = server_name.transpose().map_err(|error| Error::cluster("tls-server-name", error))?;
        Ok(Self { trust: Arc::new(trust), server_name })
    }

    /// Each connector has its own session cache, so a new client certificate never resumes the old one's session.
    pub fn connector<C>(&self, inner: C, certificate: Option<&Arc<CertifiedKey>>) -> Result<HttpsConnector<C>, Error> {
        let config = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()
            .map_err(|error| Error::cluster("TLS", error))?
            .dangerous()
            .with_custom_certificate_verifier(self.trust.clone());
        // `with_client_auth_cert` would refuse an X.509 v1 certificate, which is what MicroK8s issues.
        let config = match certificate {
            Some(certificate) => {
                config.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(certificate.clone())))
            }
            None => config.with_no_client_auth(),
        };
        let mut builder = HttpsConnectorBuilder::new().with_tls_config(config).https_or_http();
        if let Some(name) = &self.server_name {
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name.clone()));
        }
        Ok(builder.enable_http1().wrap_connector(inner))
    }
}

/// Pairs a client certificate with its key, both in PEM. The PEM parser's errors quote the input, so they are dropped.
pub fn client_certificate(chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>, &'static str> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(chain).flatten().collect();
    let leaf = chain.first().ok_or("the certificate is not in PEM")?;
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| "the key is not an unencrypted private key in PEM")?;
    let key = PROVIDER.key_provider.load_private_key(key);
    let key = key.map_err(|_| "the key is not RSA of 2048 to 4096 bits, ECDSA P-256 or P-384, or Ed25519")?;
    let certified =
        Certificate::from_der(leaf).and_then(|leaf| leaf.tbs_certificate().subject_public_key_info().to_der());
    if let (Ok(certified), Some(held)) = (certified, key.public_key())
        && certified != *held
    {
        return Err("the key does not belong to the certificate");
    }
    Ok(Arc::new(CertifiedKey::new(chain, key)))
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self {
            Self::Roots(roots) => {
                roots.get().verify(leaf, intermediates, name, now).map(|()| ServerCertVerified::assertion())
            }
            Self::System(verifier) => {
                let verifier = verifier.get_or_init(|| rustls_platform_verifier::Verifier::new(PROVIDER.clone()));
                verifier.as_ref().map_err(Clone::clone)?.verify_server_cert(leaf, intermediates, name, ocsp, now)
            }
            Self::Anyone => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self {
            // Where any certificate will do, holding its key proves nothing, and webpki cannot parse them all.
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls12_signature(message, leaf, signature, &PROVIDER.signature_verification_algorithms),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls13_signature(message, leaf, signature, &PROVIDER.signature_verification_algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        let mut schemes = PROVIDER.signature_verification_algorithms.supported_schemes();
        if matches!(self, Self::Anyone) {
            schemes.push(SignatureScheme::ECDSA_NISTP521_SHA512);
        }
        schemes
    }
}

impl fmt::Debug for Trust {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Trust").finish_non_exhaustive()
    }
}
