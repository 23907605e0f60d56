#include "tiff_shim.h"

#include <stdio.h>
#include <unistd.h>

static int keep_error(TIFF *tiff, void *error, const char *module, const char *format, va_list args) {
    if (!*(char *)error) vsnprintf(error, KX_TIFF_ERROR, format, args);
    return 1;
}

static int ignore(TIFF *tiff, void *error, const char *module, const char *format, va_list args) { return 1; }

TIFF *kx_tiff_open(int file, char *error, tmsize_t most_bytes) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, error);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, most_bytes);
    // With m, a file that shrinks is an error and not a crash.
    TIFF *tiff = lseek(file, 0, SEEK_SET) ? NULL : TIFFFdOpenExt(file, "", "rm", options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

kx_tiff_page kx_tiff_describe(TIFF *tiff) {
    kx_tiff_page page = {.photometric = PHOTOMETRIC_MINISBLACK};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &page.subfile);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &page.photometric);
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &page.description);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &page.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &page.planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &page.orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &page.compression);
    if (!TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page.block_width) || !TIFFGetField(tiff, TIFFTAG_TILELENGTH, &page.block_height)) {
        page.block_width = page.width;
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &page.block_height);
        if (page.block_height > page.height) page.block_height = page.height;
    }
    return page;
}

tmsize_t kx_tiff_read_block(TIFF *tiff, uint32_t x, uint32_t y, uint16_t plane, void *block, tmsize_t size) {
    if (TIFFIsTiled(tiff)) return TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), block, size);
    return TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), block, size);
}
