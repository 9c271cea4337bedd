// Conway's game of life. Press space to watch its rounds.
//
// A cell with three live neighbours comes to life. A live one with two or
// three stays alive, and any other dies. The board wraps round at its edges.

//@ let w = 48
//@ let h = 24
//@ let rounds = 200
//@ global w, h
//@ arg now[h, w] = random(0, 2)
//@ arg next[h, w]
//@ scratch next
//@ view now heatmap
//@ compare soup, soup_by_table

//@ variant soup
//@ repeat rounds
//@   run live
//@   swap now, next
//@ end

// The live cells among the nine around (x, y), itself included.
int alive_around(global const uchar *now, int x, int y, int w, int h) {
    int count = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            count += now[(y + dy + h) % h * w + (x + dx + w) % w];
    return count;
}

kernel void live(global const uchar *now, global uchar *next, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    int neighbours = alive_around(now, x, y, w, h) - now[i];
    next[i] = neighbours == 3 || (neighbours == 2 && now[i]);
}

// The same rule as data: bit k tells the fate of a cell with k neighbours.
//@ variant soup_by_table
//@ arg born = 1 << 3
//@ arg stays = 1 << 2 | 1 << 3
//@ repeat rounds
//@   run look_up
//@   swap now, next
//@ end

kernel void look_up(global const uchar *now, global uchar *next,
                    int w, int h, uint born, uint stays) {
    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    int neighbours = alive_around(now, x, y, w, h) - now[i];
    next[i] = (now[i] ? stays : born) >> neighbours & 1;
}

// Both could be wrong alike, so here is a pattern whose future is known.
// Every four rounds, a glider moves one cell down and one to the right.
//@ variant glider
//@ let w = 32
//@ let moves = 24
//@ let cell(r, c) = r == 0 && c == 1 || r == 1 && c == 2 || r == 2 && c < 3
//@ let moved(by) = cell((row + h - by % h) % h, (col + w - by % w) % w)
//@ arg now[h, w] = moved(0)
//@ repeat 4 * moves
//@   run live
//@   swap now, next
//@ end
//@ expect now = moved(moves)

// Things to try
// - Pause with space, and step with ( and ) to check the rule by eye.
// - `arg born = 1 << 3 | 1 << 6` is another game, which `compare` notices.
// - Let `live` write to `now`, and drop the `swap`. Why is that a race?
