//! NumPy's `.npy` files. `npyz` parses the header; the values are moved in bulk here, because their
//! type is only known at run time.

use std::io::{self, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::out_of_memory;
use crate::data::{Array, Field, Scalar, SharedBytes, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::limits;
use crate::text::human;

pub fn read(file: &[u8]) -> Result<Array> {
    let mut data = file;
    let header = NpyHeader::from_reader(&mut data).map_err(|error| {
        Diagnostic::input(format!("this is no .npy file ({error})")).hint("write it with numpy.save")
    })?;
    let mut foreign = Vec::new();
    let ty = element(&header.dtype(), 0, &mut foreign)?;
    let shape: Vec<usize> = if header.shape().is_empty() {
        vec![1]
    } else {
        header.shape().iter().map(|&size| size as usize).collect()
    };
    let size = shape.iter().try_fold(ty.size(), |total, &size| total.checked_mul(size));
    let data = match size.and_then(|size| data.get(..size)) {
        Some([]) => {
            return Err(Diagnostic::input("the array is empty").hint("a buffer needs at least one element"));
        }
        Some(data) => data,
        None => {
            return Err(Diagnostic::input(format!(
                "the file is cut short: {} bytes cannot hold {ty}[{}]",
                data.len(),
                human::extent(&shape)
            ))
            .hint("save it again"));
        }
    };
    let mut bytes = SharedBytes::private(data).map_err(out_of_memory)?;
    if header.order() == Order::Fortran {
        for (at, element) in bytes.chunks_exact_mut(ty.size()).enumerate() {
            let (_, from) = shape
                .iter()
                .rev()
                .fold((at, 0), |(rest, from), &size| (rest / size, from * size + rest % size));
            element.copy_from_slice(&data[from * ty.size()..][..ty.size()]);
        }
    }
    for lane in foreign {
        bytes.chunks_exact_mut(ty.size()).for_each(|element| element[lane.clone()].reverse());
    }
    Ok(Array::new(ty, shape, bytes))
}

/// The type of a `dtype` at `offset`. Lanes in the other byte order are added to `foreign`.
fn element(dtype: &DType, offset: usize, foreign: &mut Vec<std::ops::Range<usize>>) -> Result<Type> {
    let unusable = || {
        Diagnostic::input(format!("its values are {}, which OpenCL has no type for", dtype.descr()))
            .hint("convert them to integers or floats before saving")
    };
    let size = dtype
        .num_bytes()
        .filter(|size| (1..=limits::LANES_PER_ELEMENT).contains(size))
        .ok_or_else(unusable)?;
    match dtype {
        DType::Plain(plain) => {
            let (kind, parts) = match plain.type_char() {
                TypeChar::Bool => ('u', 1),
                TypeChar::Complex => ('f', 2),
                other => (other.to_str().chars().next().unwrap_or('?'), 1),
            };
            let scalar = Scalar::ALL
                .into_iter()
                .find(|&scalar| kind_of(scalar) == kind && scalar.size() * parts == size)
                .ok_or_else(unusable)?;
            if ![Endianness::Irrelevant, Endianness::of_machine()].contains(&plain.endianness()) {
                foreign.extend(
                    (offset..offset + size).step_by(scalar.size()).map(|start| start..start + scalar.size()),
                );
            }
            Ok(Type::of(scalar, parts))
        }
        DType::Array(len, item) => {
            let items = (offset..offset + size)
                .step_by(size / *len as usize)
                .map(|offset| element(item, offset, foreign));
            let item = items.collect::<Result<Vec<_>>>()?.pop().ok_or_else(unusable)?;
            Ok(Type::Array(Box::new(item), *len as usize))
        }
        DType::Record(members) => {
            let (mut fields, mut at) = (Vec::new(), 0);
            for member in members {
                // Padding is saved as a nameless member.
                if !member.name.is_empty() {
                    fields.push(Field {
                        name: member.name.clone(),
                        offset: at,
                        aliases: Vec::new(),
                        ty: element(&member.dtype, offset + at, foreign)?,
                    });
                }
                at += member.dtype.num_bytes().ok_or_else(unusable)?;
            }
            if fields.is_empty() {
                Err(unusable())
            } else {
                Ok(Type::Struct { name: "record".into(), size, fields })
            }
        }
    }
}

fn kind_of(scalar: Scalar) -> char {
    match (scalar.is_float(), scalar.is_signed()) {
        (true, _) => 'f',
        (_, true) => 'i',
        _ => 'u',
    }
}

/// A `dtype` without padding, and the dimensions that vectors and arrays add to it.
fn describe(ty: &Type) -> (String, Vec<usize>) {
    let plain = |scalar: Scalar| {
        format!("'{}{}{}'", Endianness::of_machine().to_str(), kind_of(scalar), scalar.size())
    };
    match ty {
        Type::Scalar(scalar) => (plain(*scalar), Vec::new()),
        Type::Vector(scalar, lanes) => (plain(*scalar), vec![*lanes]),
        Type::Array(item, len) => {
            let (dtype, inner) = describe(item);
            (dtype, [vec![*len], inner].concat())
        }
        Type::Struct { fields, .. } => {
            let members = fields.iter().map(|field| match describe(&field.ty) {
                (dtype, shape) if shape.is_empty() => format!("('{}', {dtype})", field.name),
                (dtype, shape) => format!("('{}', {dtype}, ({},))", field.name, human::join(shape, ", ")),
            });
            (format!("[{}]", human::join(members, ", ")), Vec::new())
        }
    }
}

pub fn write(array: &Array, out: &mut dyn Write) -> io::Result<()> {
    let (dtype, inner) = describe(&array.ty);
    let header = format!(
        "{{'descr': {dtype}, 'fortran_order': False, 'shape': ({},), }}",
        human::join(array.shape.iter().chain(&inner), ", ")
    );
    // Version 1 has a 16-bit length and is Latin-1; version 3 has 32 bits and is UTF-8.
    let (version, length_bytes) = if header.is_ascii() && header.len() < 65000 { (1, 2) } else { (3, 4) };
    let prefix = 8 + length_bytes;
    let padded = (prefix + header.len() + 1).next_multiple_of(64) - prefix;
    out.write_all(b"\x93NUMPY")?;
    out.write_all(&[version, 0])?;
    out.write_all(&(padded as u32).to_le_bytes()[..length_bytes])?;
    writeln!(out, "{header}{}", " ".repeat(padded - header.len() - 1))?;
    if array.layout.is_dense() {
        return out.write_all(&array.bytes);
    }
    (0..array.lanes()).try_for_each(|lane| out.write_all(&array.bytes[array.layout.bytes_of(lane)]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Block;

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [b"\x93NUMPY\x01\x00", &(header.len() as u16 + 1).to_le_bytes()[..], header.as_bytes(), b"\n", data]
            .concat()
    }

    #[test]
    fn big_endian_fortran_order_reads_as_rows() {
        let array = read(&file(
            "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
            &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6],
        ))
        .unwrap();
        assert_eq!((array.shape.as_slice(), array.read(0, 6)), (&[2, 3][..], Block::Int((1..=6).collect())));
    }

    #[test]
    fn a_three_vector_is_saved_without_its_padding() {
        let lanes = Block::Float((0..6).map(f64::from).collect());
        let mut saved = Vec::new();
        write(&Array::from_block(Type::of(Scalar::Float, 3), vec![2], &lanes).unwrap(), &mut saved).unwrap();
        let array = read(&saved).unwrap();
        assert_eq!((saved.len(), array.shape.as_slice(), array.read(0, 6)), (128 + 24, &[2, 3][..], lanes));
    }

    #[test]
    fn a_header_that_promises_too_much_is_refused_before_allocating() {
        let error =
            read(&file("{'descr': '<f8', 'fortran_order': False, 'shape': (4000000000000,), }", &[0; 8]))
                .unwrap_err();
        assert!(error.message.contains("cut short"), "{error:?}");
    }
}
