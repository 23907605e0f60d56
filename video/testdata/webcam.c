// Preloaded into a test, this makes any large file answer as a webcam's driver does. It has
// 640x480 and 1280x720, at 15 or 30 frames a second, in YUYV or MJPG. Its pictures are blank.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/videodev2.h>
#include <sys/time.h>
#include <unistd.h>

static struct v4l2_pix_format mode;
static int fps = 30, frames;

int ioctl(int fd, unsigned long request, void *argument) {
    int (*real)(int, unsigned long, void *) = dlsym(RTLD_NEXT, "ioctl");
    if (_IOC_TYPE(request) != 'V') return real(fd, request, argument);

    struct v4l2_pix_format *format = &((struct v4l2_format *)argument)->fmt.pix;
    struct v4l2_fract *interval = &((struct v4l2_streamparm *)argument)->parm.capture.timeperframe;
    struct v4l2_buffer *buffer = argument;
    switch ((unsigned)request) {
    case VIDIOC_QUERYCAP:
        ((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
    case VIDIOC_S_FMT:
        mode.pixelformat = format->pixelformat == V4L2_PIX_FMT_MJPEG ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV;
        mode.width = format->width > 1000 ? 1280 : 640;
        mode.height = format->width > 1000 ? 720 : 480;
        mode.sizeimage = 2 * mode.width * mode.height;
        // fall through
    case VIDIOC_G_FMT:
        *format = mode;
        return 0;
    case VIDIOC_S_PARM:
        fps = interval->denominator / interval->numerator > 22 ? 30 : 15;
        // fall through
    case VIDIOC_G_PARM:
        *interval = (struct v4l2_fract){1, fps};
        return 0;
    case VIDIOC_DQBUF:
        usleep(1000000 / fps);
        buffer->index = frames++ % 4;
        gettimeofday(&buffer->timestamp, 0);
        // fall through
    case VIDIOC_QUERYBUF:
        buffer->length = buffer->bytesused = mode.sizeimage;
        return 0;
    case VIDIOC_REQBUFS:
    case VIDIOC_QBUF:
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
        return 0;
    }
    errno = EINVAL;
    return -1;
}
