//! Matches a file's columns to a struct's lanes: by name where all have one, else in order.

use crate::data::{Field, Scalar, Type};

/// For each lane of `wanted`, the lane of the file's `record` that fills it.
pub fn columns_for(wanted: &Type, record: &Type) -> Vec<usize> {
    let in_order: Vec<usize> = (0..wanted.lanes()).collect();
    if record == wanted || record.lanes() != wanted.lanes() {
        return in_order;
    }
    let column_of =
        |field: &Field| field.names().find_map(|name| record.member(name)).map(|(lanes, _)| lanes);
    let by_name = || Some(wanted.fields().iter().map(column_of).collect::<Option<Vec<_>>>()?.concat());
    let by_path = || {
        let paths = |ty: &Type| -> Vec<String> {
            (0..ty.lanes())
                .map(|lane| ty.lane_path(lane).trim_start_matches('.').to_ascii_lowercase())
                .collect()
        };
        let columns = paths(record);
        paths(wanted).iter().map(|path| columns.iter().position(|column| column == path)).collect()
    };
    let takes_each_once = |columns: &Vec<usize>| {
        let mut sorted = columns.clone();
        sorted.sort_unstable();
        sorted == in_order
    };
    by_name().or_else(by_path).filter(takes_each_once).unwrap_or(in_order)
}

/// For each of a header's names, the lane of `wanted` that its column fills.
pub fn lanes_named(names: Vec<String>, wanted: &Type) -> Vec<usize> {
    let field = |(offset, name)| Field { name, offset, aliases: Vec::new(), ty: Type::Scalar(Scalar::UChar) };
    let fields: Vec<Field> = names.into_iter().enumerate().map(field).collect();
    let columns = columns_for(wanted, &Type::Struct { name: "row".into(), size: fields.len(), fields });
    let mut lanes: Vec<usize> = (0..columns.len()).collect();
    lanes.sort_by_key(|&lane| columns[lane]);
    lanes
}
