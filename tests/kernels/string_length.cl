kernel void lengths(global const char *text, global int *length) {
    int n = 0;
    while (text[get_global_id(0) + n] != 0) n++;
    length[get_global_id(0)] = n;
}
