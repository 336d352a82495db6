/* Turning numbers into colours, for the screen and for PNG files. */
#include "view/picture.h"

#include <math.h>
#include <png.h>

static double level(struct palette palette, double value)
{
    double span = palette.high / 2 - palette.low / 2;
    return isnan(value) ? NAN
           : span > 0   ? fmin(fmax((value / 2 - palette.low / 2) / span, 0), 1)
                        : 0;
}

double palette_brightness(struct palette palette, const double *cell)
{
    if (palette.shading != SHADING_COLOUR)
        return level(palette, *cell);
    return 0.3 * level(palette, cell[0]) + 0.59 * level(palette, cell[1]) +
           0.11 * level(palette, cell[2]);
}

/* From night blue through red to pale yellow. It grows brighter all the way, so its order is plain
 * to those who cannot tell the hues apart. */
static double heat(double share, size_t channel)
{
    static const double stops[][3] = {
        {10, 10, 70}, {95, 20, 140}, {200, 50, 90}, {250, 145, 25}, {255, 250, 170}};
    size_t last = COUNT(stops) - 1, below = MIN((size_t)(share * (double)last), last - 1);
    double beyond = share * (double)last - (double)below;
    return stops[below][channel] * (1 - beyond) + stops[below + 1][channel] * beyond;
}

struct colour palette_colour(struct palette palette, const double *cell)
{
    uint8_t parts[3];
    if (isnan(palette_brightness(palette, cell)))
        return (struct colour){.missing = true};
    for (size_t i = 0; i < COUNT(parts); i++) {
        double share = level(palette, cell[palette.shading == SHADING_COLOUR ? i : 0]);
        parts[i] = (uint8_t)lround(palette.shading == SHADING_HEAT ? heat(share, i) : share * 255);
    }
    return (struct colour){parts[0], parts[1], parts[2], false};
}

bool png_encode(struct text *out, const struct raster *raster, struct palette palette,
                struct diag *err)
{
    enum { CHANNELS = 4, LONGEST_SIDE = 1000000, MOST_PIXELS = 1 << 28 };
    struct layout layout = raster->layout;
    uint64_t count = layout.rows * layout.columns;
    bool fits = MAX(layout.rows, layout.columns) <= LONGEST_SIDE && count <= MOST_PIXELS;
    uint8_t *pixels = fits ? pages_alloc(count * CHANNELS) : NULL;
    if (!pixels)
        return fail(err, "this is too large for a PNG file") ||
               hint(err, "Save a range of it, or cut a flat array into rows with `width`.");
    for (uint64_t i = 0; i < count; i++) {
        struct colour c = palette_colour(palette, raster->cells + i * layout.channels);
        memcpy(pixels + i * CHANNELS, (uint8_t[]){c.red, c.green, c.blue, c.missing ? 0 : 255},
               CHANNELS);
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = layout.columns,
                       .height = layout.rows,
                       .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    size_t start = out->length;
    bool ok = png_image_write_to_memory(&image, text_extend(out, size), &size, 0, pixels, 0, NULL);
    text_truncate(out, ok ? start + size : start);
    pages_free(pixels, count * CHANNELS);
    return ok || fail(err, "cannot make the picture: %s", image.message);
}
