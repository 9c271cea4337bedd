// Breadth-first search: how many moves is each cell of a room from its corner?
//
// A round reaches the cells that are one move further. Nobody knows before
// how many rounds that takes, so after each the host looks at a counter.
// `until` does that, and the time includes its waits.

//@ let n = 32
//@ let wall = n / 2
//@ let door = n - 4
//@ arg open[n, n] = row != wall || col == door
//@ arg moves[n, n] = i == 0 ? 0 : -1
//@ view moves heatmap
//@ let beyond(r, c) = r + door + abs(c - door)
//@ expect moves = !open[i] ? -1 : row < wall ? row + col : beyond(row, col)

constant int2 sides[4] = {(int2)(1, 0), (int2)(-1, 0), (int2)(0, 1), (int2)(0, -1)};

// The open cell on one side of this one, or -1.
int beside(global const uchar *open, int n, int cell, int side) {
    int2 at = (int2)(cell % n, cell / n) + sides[side];
    bool is_inside = at.x >= 0 && at.x < n && at.y >= 0 && at.y < n;
    return is_inside && open[at.y * n + at.x] ? at.y * n + at.x : -1;
}

// Every cell asks in every round whether the frontier has come next to it.
//@ variant all_cells
//@ arg frontier[n, n] = i == 0
//@ arg reached[n, n]
//@ arg count[1]
//@ scratch frontier, reached, count
//@ global n * n
//@ local 64
//@ repeat n * n as t
//@   fill count = 0
//@   run ask(level = t + 1)
//@   swap frontier, reached
//@ until count[0] == 0

kernel void ask(global const uchar *open, int n, int level, global int *moves,
                global const uchar *frontier, global uchar *reached,
                global int *count) {
    int cell = get_global_id(0);
    bool is_reached = false;
    for (int side = 0; side < 4 && open[cell] && moves[cell] < 0; side++) {
        int other = beside(open, n, cell, side);
        is_reached |= other >= 0 && frontier[other];
    }
    reached[cell] = is_reached;
    if (is_reached) {
        moves[cell] = level;
        atomic_inc(count);
    }
}

// The frontier is a list, and a launch has only as many work-items as that.
//@ variant listed
//@ arg list[n * n] = zeros
//@ arg next[n * n]
//@ arg filled[1] = 1
//@ arg count[1]
//@ scratch list, next, filled, count
//@ global round_up(filled[0], 64)
//@ local 64
//@ repeat n * n as t
//@   fill count = 0
//@   run expand(level = t + 1, size = filled[0])
//@   swap list, next
//@   swap filled, count
//@ until filled[0] == 0

kernel void expand(global const uchar *open, int n, int level, global int *moves,
                   global const int *list, int size, global int *next,
                   global int *count) {
    if (get_global_id(0) >= size) return;
    for (int side = 0; side < 4; side++) {
        int other = beside(open, n, list[get_global_id(0)], side);
        // Only the first to get there puts it on the next list.
        if (other >= 0 && atomic_cmpxchg(&moves[other], -1, level) == -1)
            next[atomic_inc(count)] = other;
    }
}

// Things to try
// - Press space to watch the frontier squeeze through the door.
// - Take out a `fill count = 0`. Why does that loop never end?
// - `let n = 512`: which variant wins, and how much of its time is waiting?
