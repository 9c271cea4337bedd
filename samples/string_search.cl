// Finding a word in a text: one work-item tries each place.
//
// The text is random DNA. An argument can be a text in quotes, a pointer into
// a buffer, or NULL for an output that is not wanted.

//@ let n = 64K
//@ arg word = "GATTA"
//@ let m = len(word)
//@ arg bases = "ACGT"
//@ arg picks[n + m - 1] = random(0, 4)
//@ arg text[n + m - 1] = bases[picks[i]]
//@ arg marks[n]
//@ arg hits[1] = zeros
//@ let is_at(place) = sum(k, m, text[place + k] == word[k]) == m
//@ expect marks = is_at(i)
//@ expect hits = sum(place, n, is_at(place))
//@ global n
//@ compare

kernel void search(global const char *text, constant char *word, int m,
                   global uchar *marks, global int *hits) {
    size_t place = get_global_id(0);
    int same = 0;
    while (same < m && text[place + same] == word[same]) same++;
    if (marks) marks[place] = same == m;
    if (same == m) atomic_inc(hits);
}

//@ variant whole
//@ run search

// A piece at a time, as for a text that is still arriving. A word may run on
// into the next piece.
//@ variant in_pieces
//@ let piece = 16K
//@ global piece
//@ repeat n / piece as t
//@   run search(text = text + t * piece, marks = marks + t * piece)
//@ end

//@ variant count_only
//@ run search(marks = NULL)

// Things to try
// - `arg word = "GATTACA"`: how many fewer hits do you expect?
// - Search a file of your own, with `arg text = text("notes.txt")`,
//   `let n = len(text) - m + 1` and `-k whole`.
// - Put `until hits[0] > 40` in the place of `end`, to stop early. Which
//   checks fail then, and why?
