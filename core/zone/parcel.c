#include "core/zone/parcel.h"

#include <stdalign.h>

struct extent parcel_stow(struct parcel *parcel, const void *bytes, size_t size)
{
    static const uint8_t padding[alignof(max_align_t)];
    struct buffer *cargo = &parcel->cargo;
    buffer_append(cargo, padding, -(size_t)cargo->size % sizeof padding);
    struct extent extent = {cargo->size, (uint32_t)size};
    buffer_append(cargo, bytes, size);
    return extent;
}

void parcel_free(struct parcel *parcel)
{
    if (!parcel) return;
    free(parcel->glimpses.items);
    free(parcel->errands.items);
    buffer_free(&parcel->cargo);
    free(parcel);
}
