// Who am I? The ids of a work-item in a two-dimensional NDRange.
//
// `global` counts work-items, and `local` cuts them into work-groups of
// equal size. In each dimension, when there is no offset:
//
//     global id = group id * local size + local id
//
// Dimension 0 is x, the column. A buffer's shape is [rows, columns].

//@ let w = 32
//@ let h = 16
//@ let group_w = 8
//@ let group_h = 4
//@ global w, h
//@ local group_w, group_h
//@ arg group[h, w]
//@ arg place[h, w]
//@ arg flat[h, w]
//@ expect group = row / group_h * (w / group_w) + col / group_w
//@ expect place = row % group_h * group_w + col % group_w
//@ expect flat = i
//@ view group heatmap
//@ view place heatmap

kernel void ids(global int *group, global int *place, global int *flat) {
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    group[i] = get_group_id(1) * get_num_groups(0) + get_group_id(0);
    place[i] = get_local_id(1) * get_local_size(0) + get_local_id(0);
    flat[i] = i;
}

// Things to try
// - Press b to go through the buffers, and o for the groups' borders.
// - `let group_w = 16`. How many groups are there now?
// - `let group_w = 5`. Why is that refused?
