//! Decides who may talk to the server. It starts linkers, so being on loopback is not enough: other
//! users of the computer can connect, and so can any site that the user's browser has open.

use sha2::{Digest, Sha256};

pub struct Token(String);

impl Token {
    pub fn generate() -> anyhow::Result<Self> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
        Ok(Self(bytes.iter().map(|byte| format!("{byte:02x}")).collect()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Compares digests, so that the time it takes says nothing about the token.
    pub fn accepts(&self, offered: Option<&str>) -> bool {
        offered.is_some_and(|offered| Sha256::digest(offered) == Sha256::digest(&self.0))
    }
}

/// Refuses a site that points its own name at 127.0.0.1. Any port will do, for `ssh -L`.
pub fn is_local_host(host: &str) -> bool {
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|local| name.eq_ignore_ascii_case(local))
}

/// Browsers name the origin of every request that another site makes with a header or a body.
pub fn is_same_origin(origin: Option<&str>, host: &str) -> bool {
    origin.is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}
