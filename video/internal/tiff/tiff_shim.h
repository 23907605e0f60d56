// libtiff's tags and error handlers are variadic, which Go cannot call or be.
#include <tiffio.h>

enum { KX_TIFF_ERROR = 256 };

// A block is a tile, or a strip of whole rows.
typedef struct {
    uint32_t width, height, block_width, block_height, subfile;
    uint16_t bits, samples, format, planar, photometric, orientation, compression;
    const char *description;
} kx_tiff_page;

TIFF *kx_tiff_open(int file, char *error, tmsize_t most_bytes);
kx_tiff_page kx_tiff_describe(TIFF *tiff);
tmsize_t kx_tiff_read_block(TIFF *tiff, uint32_t x, uint32_t y, uint16_t plane, void *block, tmsize_t size);
