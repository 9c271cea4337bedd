// An atomic lets nobody in between its load and its store. The order of the
// votes is still left to chance, but a count does not depend on it. A table
// of counts like this one is called a histogram.

//@ let n = 1000
//@ let parties = 12
//@ vary n = 1025 to 1999 by 2
//@ vary parties = 13 to 30
//@ global round_up(n, 64)
//@ local 64
//@ arg vote[n] = random(0, parties)
//@ arg count[parties] = zeros
//@ expect count = sum(k, n, vote[k] == i)

kernel void votes(global const int *vote, global int *count,
                  int n) {
    int i = get_global_id(0);
    if (i < n) atomic_inc(&count[vote[i]]);
}
