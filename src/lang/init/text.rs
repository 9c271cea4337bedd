//! Initializers that are text: `"abc"`, `text("words.txt")` and lists of them. Each byte fills one lane.

use std::sync::Arc;

use super::Context;
use crate::data::{Array, Scalar, SharedBytes, Type};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files::formats;
use crate::lang::expr::{Expr, Kind};
use crate::text::{human, literal};

/// One text, or those of a list, which each fill a row.
pub struct Texts<'a> {
    rows: Vec<(&'a Expr, Arc<Array>)>,
    at: &'a Location,
    scalar: Scalar,
}

impl<'a> Texts<'a> {
    /// `None` if the initializer is something else.
    pub fn of(init: &'a Expr, ty: &Type, context: Context) -> Result<Option<Self>> {
        let Some(texts) = init.texts() else { return Ok(None) };
        let scalar = ty.scalar().filter(|scalar| !scalar.is_float()).ok_or_else(|| misfit(init, ty))?;
        let rows = texts.iter().map(|text| Ok((text, bytes_of(text, scalar, context)?)));
        Ok(Some(Self { rows: rows.collect::<Result<_>>()?, at: &init.at, scalar }))
    }

    /// The least that holds them, in elements of this many lanes.
    pub fn shape(&self, lanes: usize) -> Result<Vec<usize>> {
        let longest = self.rows.iter().map(|(_, bytes)| bytes.len()).max().unwrap_or(0);
        match (self.rows.len(), longest.div_ceil(lanes)) {
            (_, 0) => {
                Err(self.at.error("this text is empty").hint("state a length, which is filled with zeros"))
            }
            (1, len) | (len, 1) => Ok(vec![len]),
            (rows, len) => Ok(vec![rows, len]),
        }
    }

    /// The first lanes of the buffer `name`. The rest are zero.
    pub fn bytes(&self, name: &str, shape: &[usize], lanes: usize) -> Result<Arc<Array>> {
        let (count, len) = (self.rows.len(), shape.iter().product::<usize>());
        if !len.is_multiple_of(count) || (count > 1 && shape.len() > 1 && ![shape[0], len].contains(&count)) {
            let message = format!("these are {count} texts, but `{name}` is [{}]", human::extent(shape));
            return Err(self.at.error(message).hint(format!("each fills one row, as in [{count}, LENGTH]")));
        }
        let room = len / count * lanes;
        if let Some((text, bytes)) = self.rows.iter().find(|(_, bytes)| bytes.len() > room) {
            let message = format!("this text has {} bytes, but `{name}` has room for {room}", bytes.len());
            return Err(text
                .at
                .error(message)
                .hint("an `arg` without [LENGTH] takes its length from the text"));
        }
        if let [(_, bytes)] = &self.rows[..] {
            return Ok(bytes.clone());
        }
        let mut padded = SharedBytes::private_zeros(count * room).map_err(formats::out_of_memory)?;
        for (row, (_, bytes)) in padded.chunks_mut(room).zip(&self.rows) {
            row[..bytes.len()].copy_from_slice(&bytes.bytes);
        }
        Ok(Arc::new(Array::new(Type::Scalar(byte_type(self.scalar)), vec![padded.len()], padded)))
    }

    /// An editor may have saved more in a file than it shows.
    pub fn warning(&self) -> Option<Diagnostic> {
        self.rows.iter().find_map(|(text, bytes)| {
            let (path, (encoding, _)) = text.text_file().zip(encoding_rs::Encoding::for_bom(&bytes.bytes))?;
            let message =
                format!("{path} is {} with a byte-order mark, and is taken byte for byte", encoding.name());
            Some(Diagnostic::warning(message).at(&text.at).hint("save it as UTF-8 without a mark"))
        })
    }
}

/// For floats and structs.
pub fn misfit(init: &Expr, ty: &Type) -> Diagnostic {
    let hint = match ty.fields().first() {
        Some(field) => format!("name the field, as in {{{}: \"abc\"}}", field.name),
        None => "write numbers without quotes, and read a file of them with file(\"…\")".to_owned(),
    };
    init.at.error(format!("a text cannot fill {ty} elements")).hint(hint)
}

/// Bytes from 128 up are negative in a `char`, as in C, and positive in any other type.
fn byte_type(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Char { Scalar::Char } else { Scalar::UChar }
}

fn bytes_of(text: &Expr, scalar: Scalar, context: Context) -> Result<Arc<Array>> {
    let Kind::Text(spelled) = &text.kind else {
        let path = text.text_file().expect("a text is spelled out, or is a file");
        return context
            .store
            .text(context.folder, path, byte_type(scalar))
            .map_err(|error| error.at(&text.at));
    };
    if scalar.size() > 1 && formats::has_data_extension(spelled) {
        let error = text.at.error(format!("{} is a text here, and names no file", text.text()));
        return Err(error.hint(format!("write file({}) for the file's values", text.text())));
    }
    let bytes = literal::string(spelled).map_err(|escape| {
        text.at
            .error(format!("`{escape}` is no escape that C knows"))
            .hint(r"write \\ for a backslash, \xe9 or \351 for a byte, and \u00e9 for a character")
    })?;
    formats::bytes(&bytes, byte_type(scalar)).map(Arc::new)
}
