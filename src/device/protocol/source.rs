//! What a worker is given to compile.

use std::ops::Deref;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::host::Digest;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub id: u64,
    pub text: Text,
    pub options: String,
    /// The compiler runs here, for includes that only it can resolve.
    pub folder: PathBuf,
    /// Whether the text needs no such include, and asks for no date or time.
    pub is_self_contained: bool,
}

/// The programs of clplay's own. Their ids are small, where those of the user's are hashes.
#[derive(Clone, Copy)]
pub enum Internal {
    Evict,
    WarmUp,
    Peak,
    Addresses,
    RangeProbe,
    Spin,
}

impl Source {
    pub fn internal(program: Internal, text: impl Into<Text>) -> Self {
        Self {
            id: program as u64,
            text: text.into(),
            options: String::new(),
            folder: ".".into(),
            is_self_contained: true,
        }
    }

    /// Whether its text is new each time, so that keeping it would only fill the cache.
    pub fn is_single_use(&self) -> bool {
        [Internal::WarmUp as u64, Internal::RangeProbe as u64].contains(&self.id)
    }
}

/// OpenCL C, with the digest by which the cache knows it. It cannot be edited, so the two never part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    text: String,
    digest: Digest,
}

impl Text {
    /// The `meaning` may be shared only by texts that the compiler cannot tell apart.
    pub fn with_meaning(text: String, meaning: Digest) -> Self {
        Self { text, digest: meaning }
    }

    pub fn between(&self, before: &str, after: &str) -> Self {
        Self { text: [before, &self.text, after].concat(), digest: Digest::of(&(before, self.digest, after)) }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }
}

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Self {
        let text = text.into();
        Self { digest: Digest::of(&text), text }
    }
}

impl FromIterator<Text> for Text {
    fn from_iter<I: IntoIterator<Item = Text>>(parts: I) -> Self {
        let (text, digests): (String, Vec<Digest>) =
            parts.into_iter().map(|part| (part.text, part.digest)).unzip();
        Self { text, digest: Digest::of(&digests) }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
