#include <opencv2/core/utils/logger.hpp>

// OpenCV reads OPENCV_LOG_LEVEL as it is loaded, before Go could set it, and GoCV
// does not wrap this call.
extern "C" void silence_opencv(void) {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
}
