// A pipe is a queue of packets from one kernel to another.
//
// It suits a producer that cannot tell how much it will make. Packets
// arrive in no promised order, so the check is on their sum.
//
// Few devices have pipes. Intel's CPU runtime does.

//@ options -cl-std=CL2.0
//@ let n = 1K
//@ global n
//@ arg in[n] = random(0, 100)
//@ arg queue[n]                 // room for n packets
//@ arg total[1] = zeros

//@ variant keep_even
//@ run produce
//@ run consume
//@ expect total = sum(k, n, in[k] % 2 == 0 ? in[k] : 0)

kernel void produce(global const int *in, write_only pipe int queue) {
    int value = in[get_global_id(0)];
    if (value % 2 == 0) write_pipe(queue, &value);
}

// Neither call ever waits: each returns 0, or fails at once on a pipe that
// is full or empty.
kernel void consume(read_only pipe int queue, global int *total) {
    int value;
    if (read_pipe(queue, &value) == 0) atomic_add(total, value);
}

// Things to try
// - Print the first packets that `consume` gets. Are they in order?
// - `arg queue[100]`: packets get lost. Count the failed writes.
