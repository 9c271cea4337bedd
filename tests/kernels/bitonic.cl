kernel void bitonic(global uint *keys, uint stage, uint passOfStage, uint direction) {
    uint id = get_global_id(0), distance = 1 << (stage - passOfStage);
    uint left = id % distance + id / distance * 2 * distance;
    uint a = keys[left], b = keys[left + distance];
    bool up = (id >> stage) % 2 != direction;
    keys[left] = up ? min(a, b) : max(a, b);
    keys[left + distance] = up ? max(a, b) : min(a, b);
}
