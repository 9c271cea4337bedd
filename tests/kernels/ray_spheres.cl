typedef struct { float3 centre, colour; float radius; } Sphere;
typedef struct { float3 eye; int width, height, count; } Scene;
kernel void trace(constant Sphere *spheres, constant Scene *scene, global float3 *pixels) {
    int id = get_global_id(0);
    if (id >= scene->width * scene->height) return;
    float3 ray = normalize((float3)(id % scene->width, id / scene->width, 50)), colour = 0;
    for (int s = 0; s < scene->count; s++)
        if (length(cross(ray, spheres[s].centre - scene->eye)) < spheres[s].radius) colour = spheres[s].colour;
    pixels[id] = colour;
}
