//! How a client proves that a key is its own, in a way that no other server could pass on.

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_protocol::message::{Features, Join, join_statement};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

/// What a connection takes as proof.
#[derive(Clone)]
pub enum Proofs {
    /// A signature that is bound to one of these hashes of the server's certificates.
    Pinned(Vec<[u8; 32]>),
    /// On WebSocket: a signature that is bound to one of these hashes of the server's addresses, or the secret of a
    /// key that the client keeps for this server alone.
    Addressed(Vec<[u8; 32]>),
}

impl Proofs {
    /// Gives the join with the public key that it has proved to hold.
    pub(super) fn check(&self, mut join: Join, nonce: &[u8; 32]) -> Result<Join, Goodbye> {
        let refusal = |text| Err(Goodbye::new(CloseReason::ProtocolError, text));
        let (bindings, complaint) = match (self, join.features.contains(Features::SECRET)) {
            (Self::Pinned(_), true) => return refusal("a join over QUIC must be signed"),
            (Self::Addressed(_), true) => {
                let pair = Ed25519KeyPair::from_seed_unchecked(&join.public_key);
                let Ok(pair) = pair else { return refusal("the secret is not a key's") };
                join.public_key.copy_from_slice(pair.public_key().as_ref());
                return Ok(join);
            }
            (Self::Pinned(bindings), false) => (bindings, "the signature is not of this server's challenge"),
            (Self::Addressed(bindings), false) => (
                bindings,
                "the join is not signed for an address that this server knows as its own; if you have dialled the \
                 right one, its operator has to set http.public_url to that",
            ),
        };
        let key = UnparsedPublicKey::new(&ED25519, join.public_key);
        let is_signed = |binding| key.verify(&join_statement(binding, nonce, &join.name), &join.signature).is_ok();
        if bindings.iter().any(is_signed) { Ok(join) } else { refusal(complaint) }
    }
}
