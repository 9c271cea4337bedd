//! A variant as a worker runs it: steps over buffers, with every size and byte settled.

use serde::{Deserialize, Serialize};

use super::{Launch, Step};
use crate::data::{Scalar, SharedName, Type};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub program: u64,
    pub buffers: Vec<Buffer>,
    pub steps: Vec<Step>,
    /// Its kernels enqueue others, so it needs a default queue on the device.
    pub needs_device_queue: bool,
    /// Where to note the values of its formulas.
    pub values: Option<SharedName>,
}

impl Job {
    /// One launch of a kernel of clplay's own, whose arguments are the `buffers` in their order.
    pub fn single(
        program: u64,
        kernel: &str,
        buffers: Vec<Buffer>,
        items: usize,
        group: Option<usize>,
    ) -> Self {
        let launch = Launch::of(kernel, items, group, buffers.len());
        Self { program, buffers, steps: vec![Step::Launch(launch)], needs_device_queue: false, values: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub ty: Type,
    pub shape: Vec<usize>,
    pub memory: Memory,
    /// The id and bytes that it starts from. An output has none and starts as the marker.
    pub contents: Option<(u64, SharedName)>,
    /// Whether a launch may change it. If not, it is neither read back nor restored.
    pub may_change: bool,
    /// Whether each sample must start from its first contents again.
    pub restore: bool,
    /// Whether each launch finds it full of zeros.
    pub is_cleared: bool,
}

impl Buffer {
    /// For a kernel of clplay's own. It starts as the marker, and is neither read back nor restored.
    pub fn internal(name: &str, ty: Type, len: usize) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            shape: vec![len],
            memory: Memory::Linear,
            contents: None,
            may_change: false,
            restore: false,
            is_cleared: false,
        }
    }

    pub fn size(&self) -> usize {
        self.ty.size() * self.shape.iter().product::<usize>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Memory {
    Linear,
    Image(ImageKind, ImageFormat),
    Pipe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageKind {
    Line,
    Plane,
    Volume,
    Lines,
    Planes,
}

impl ImageKind {
    pub fn named(type_name: &str) -> Option<Self> {
        Some(match type_name {
            "image1d_t" => Self::Line,
            "image2d_t" => Self::Plane,
            "image3d_t" => Self::Volume,
            "image1d_array_t" => Self::Lines,
            "image2d_array_t" => Self::Planes,
            _ => return None,
        })
    }

    pub fn dimensions(self) -> usize {
        match self {
            Self::Line => 1,
            Self::Plane | Self::Lines => 2,
            Self::Volume | Self::Planes => 3,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Channel {
    /// Stored as integers that the kernel sees as 0 to 1, or as -1 to 1.
    Normalized(Scalar),
    Plain(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageFormat {
    /// 1, 2 or 4.
    pub channels: usize,
    pub channel: Channel,
}

impl ImageFormat {
    /// Every format, named like `rgba8`, `r32f` or `rg16ui`.
    pub fn all() -> impl Iterator<Item = (String, Self)> {
        use Channel::{Normalized, Plain};
        use Scalar::*;
        let kinds = [
            ("8", Normalized(UChar)),
            ("16", Normalized(UShort)),
            ("8snorm", Normalized(Char)),
            ("16snorm", Normalized(Short)),
            ("16f", Plain(Half)),
            ("32f", Plain(Float)),
            ("8ui", Plain(UChar)),
            ("16ui", Plain(UShort)),
            ("32ui", Plain(UInt)),
            ("8i", Plain(Char)),
            ("16i", Plain(Short)),
            ("32i", Plain(Int)),
        ];
        ["rgba", "rg", "r"].into_iter().flat_map(move |order| {
            kinds.map(|(suffix, channel)| {
                (format!("{order}{suffix}"), Self { channels: order.len(), channel })
            })
        })
    }

    /// A pixel as it is stored.
    pub fn pixel(self) -> Type {
        let (Channel::Normalized(scalar) | Channel::Plain(scalar)) = self.channel;
        Type::of(scalar, self.channels)
    }

    /// OpenCL's names and values for the channel order and the channel type.
    pub fn constants(self) -> [(&'static str, u32); 2] {
        let order = match self.channels {
            1 => ("CL_R", 0x10b0),
            2 => ("CL_RG", 0x10b2),
            _ => ("CL_RGBA", 0x10b5),
        };
        let channel = match self.channel {
            Channel::Normalized(Scalar::Char) => ("CL_SNORM_INT8", 0x10d0),
            Channel::Normalized(Scalar::Short) => ("CL_SNORM_INT16", 0x10d1),
            Channel::Normalized(Scalar::UChar) => ("CL_UNORM_INT8", 0x10d2),
            Channel::Normalized(_) => ("CL_UNORM_INT16", 0x10d3),
            Channel::Plain(Scalar::Char) => ("CL_SIGNED_INT8", 0x10d7),
            Channel::Plain(Scalar::Short) => ("CL_SIGNED_INT16", 0x10d8),
            Channel::Plain(Scalar::Int) => ("CL_SIGNED_INT32", 0x10d9),
            Channel::Plain(Scalar::UChar) => ("CL_UNSIGNED_INT8", 0x10da),
            Channel::Plain(Scalar::UShort) => ("CL_UNSIGNED_INT16", 0x10db),
            Channel::Plain(Scalar::UInt) => ("CL_UNSIGNED_INT32", 0x10dc),
            Channel::Plain(Scalar::Half) => ("CL_HALF_FLOAT", 0x10dd),
            Channel::Plain(_) => ("CL_FLOAT", 0x10de),
        };
        [order, channel]
    }
}
