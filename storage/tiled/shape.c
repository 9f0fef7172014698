#include "storage/tiled/shape.h"

#include <math.h>

struct span {
    int32_t first, end;
};

static struct span span_of(double low, double high)
{
    struct span span = {(int32_t)ceil(low - 0.5), (int32_t)ceil(high - 0.5)};
    if (span.first < span.end) return span;
    int32_t middle = (int32_t)floor((low + high) / 2);
    return (struct span){middle, middle + 1};
}

struct rect shape_box(const struct shape *shape)
{
    struct point low = shape->points.items[0], high = low;
    for (uint32_t i = 1; i < shape->points.count; i++) {
        struct point point = shape->points.items[i];
        low = (struct point){MIN(low.x, point.x), MIN(low.y, point.y)};
        high = (struct point){MAX(high.x, point.x), MAX(high.y, point.y)};
    }
    struct span across = span_of(low.x, high.x), down = span_of(low.y, high.y);
    return (struct rect){across.first, down.first, across.end, down.end};
}

bool shape_is_box(const struct shape *shape)
{
    struct rect box = shape_box(shape);
    if (box.right - box.left == 1 || box.bottom - box.top == 1) return true;
    if (shape->open || shape->points.count != 4) return false;
    const struct point *p = shape->points.items;
    return (p[0].y == p[1].y && p[1].x == p[2].x && p[2].y == p[3].y && p[3].x == p[0].x) ||
           (p[0].x == p[1].x && p[1].y == p[2].y && p[2].x == p[3].x && p[3].y == p[0].y);
}

static int compare_numbers(const void *first, const void *second)
{
    const double *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

static struct point point_at(const struct shape *shape, enum shape_scan scan, uint32_t index)
{
    struct point point = shape->points.items[index % shape->points.count];
    return scan == SHAPE_ROWS ? point : (struct point){point.y, point.x};
}

/* Where the outline meets the line through the centres of a row, in order. */
static uint32_t find_crossings(const struct shape *shape, enum shape_scan scan, int32_t row,
                               double *crossings)
{
    double y = row + 0.5;
    uint32_t count = 0, edges = shape->points.count - shape->open;
    for (uint32_t i = 0; i < edges; i++) {
        struct point a = point_at(shape, scan, i), b = point_at(shape, scan, i + 1);
        if ((a.y <= y) != (b.y <= y))
            crossings[count++] = a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    qsort(crossings, count, sizeof *crossings, compare_numbers);
    return count;
}

static struct rect turned(struct rect rect, enum shape_scan scan)
{
    return scan == SHAPE_ROWS ? rect : (struct rect){rect.top, rect.left, rect.bottom, rect.right};
}

bool shape_scan(const struct shape *shape, enum shape_scan scan, struct rect within,
                shape_visitor *visit, void *context)
{
    double *crossings = memory_new(shape->points.count, sizeof *crossings);
    uint32_t per_run = shape->open ? 1 : 2;
    bool going = true;
    within = turned(within, scan);
    for (int32_t row = within.top; going && row < within.bottom; row++) {
        uint32_t count = find_crossings(shape, scan, row, crossings);
        for (uint32_t i = 0; going && i + per_run <= count; i += per_run) {
            struct span run = span_of(crossings[i], crossings[i + per_run - 1]);
            going = visit(context, turned((struct rect){run.first, row, run.end, row + 1}, scan));
        }
    }
    free(crossings);
    return going;
}
