//! Reads tensors, or single rows of them, from a safetensors file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use half::{bf16, f16};
use parking_lot::Mutex;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

const MAX_HEADER_BYTES: u64 = 100 << 20;

pub(super) struct Weights {
    file: Mutex<File>,
    metadata: Metadata,
    data_start: u64,
}

impl Weights {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            return Err(io::Error::other(
                "it is not a safetensors file; a Git LFS pointer needs `git lfs pull`",
            ));
        }
        let metadata: Metadata =
            serde_json::from_reader(io::BufReader::new(Read::by_ref(&mut file).take(length)))?;
        if file.metadata()?.len() < 8 + length + metadata.data_len() as u64 {
            return Err(io::Error::other("it is cut short"));
        }
        Ok(Self { file: Mutex::new(file), metadata, data_start: 8 + length })
    }

    pub(super) fn shape(&self, name: &str) -> io::Result<&[usize]> {
        Ok(&self.info(name)?.shape)
    }

    pub(super) fn all(&self, name: &str) -> io::Result<Vec<f32>> {
        let info = self.info(name)?;
        self.read(info, 0..info.shape.iter().product())
    }

    pub(super) fn row(&self, name: &str, row: usize) -> io::Result<Vec<f32>> {
        let info = self.info(name)?;
        match info.shape[..] {
            [rows, width] if row < rows => self.read(info, row * width..(row + 1) * width),
            _ => Err(io::Error::other(format!("{name} is too small for this input"))),
        }
    }

    /// A model with a head keeps the encoder's tensors under a prefix.
    fn info(&self, name: &str) -> io::Result<&TensorInfo> {
        let info = self.metadata.info(name).or_else(|| self.metadata.info(&format!("bert.{name}")));
        info.ok_or_else(|| io::Error::other(format!("it has no tensor {name}")))
    }

    fn read(&self, info: &TensorInfo, elements: Range<usize>) -> io::Result<Vec<f32>> {
        let size = info.dtype.bitsize() / 8;
        let mut bytes = vec![0; elements.len() * size];
        let start = self.data_start + (info.data_offsets.0 + elements.start * size) as u64;
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        let pairs = bytes.as_chunks().0.iter();
        match info.dtype {
            Dtype::F32 => Ok(bytes.as_chunks().0.iter().map(|x| f32::from_le_bytes(*x)).collect()),
            Dtype::F16 => Ok(pairs.map(|x| f16::from_le_bytes(*x).into()).collect()),
            Dtype::BF16 => Ok(pairs.map(|x| bf16::from_le_bytes(*x).into()).collect()),
            other => Err(io::Error::other(format!("weights of type {other} are not supported"))),
        }
    }
}
