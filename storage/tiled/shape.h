/* Which tiles an outline takes: those whose centres it covers, and where it is too thin to cover
 * any, those that it runs through. So a few stray pixels change nothing, and a fence has no gaps.
 */
#pragma once

#include "core/base/memory.h"
#include "core/space/position.h"

struct point {
    double x, y;
};

/* In tiles, within TILES_LIMIT. It has at least one point. */
struct shape {
    ARRAY(struct point) points;
    bool open; /* A line, with no inside. */
};

/* The smallest rectangle of tiles around it. Never empty. */
struct rect shape_box(const struct shape *shape);

/* Whether it takes the whole of its box. */
bool shape_is_box(const struct shape *shape);

/* Returns false to stop the scan. */
typedef bool shape_visitor(void *context, struct rect run);

enum shape_scan { SHAPE_ROWS, SHAPE_COLUMNS };

/* Visits the runs of tiles that it takes along each row or column of `within`, which may overhang.
 * Only the two scans together catch every thin part. False if it was stopped. */
bool shape_scan(const struct shape *shape, enum shape_scan scan, struct rect within,
                shape_visitor *visit, void *context);
