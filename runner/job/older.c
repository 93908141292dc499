#include "job/older.h"

#include <string.h>

#include "diagnose/pattern.h"
#include "toolchain/packages.h"

const older_package older_packages[] = {
    {"libboost-devel", "boost-cpp<1.82",
     "\\A(?!.*(?:c\\+\\+|standard\\s+|cxx_std_)(?:1[47z]|2\\w)).*(?:c\\+\\+|standard\\s+)11", NULL},
    {"libboost-devel", "libboost-devel<1.89",
     "find_package ?\\( ?Boost[^)]*\\bsystem\\b|boost_system|Boost::system", NULL},
    {"libboost-devel", "libboost-devel<1.85", NULL, "boost"},
    {"libboost-devel", "boost-cpp<1.67", NULL, "boost"},
    {"boost-cpp", "boost-cpp<1.67", NULL, "boost"},
    {"libopencv", "libopencv<4",
     "find_package ?\\( ?OpenCV\\s+3\\b|\\A(?!.*opencv4).*pkg-config [\\w\\x20-]*\\bopencv\\b",
     "(?-i)\\bCV_[A-Z]|Ipl[A-Z]|\\bcv[A-Z]|\\bCv[A-Z]|opencv/\\w+\\.h"},
    {"libopencv", "libopencv<5", "\\A(?!.*opencv ?5)", NULL},
    {"eigen", "eigen<5", "\\A(?!.*eigen3? 5)", NULL},
    {"glm", "glm<1", NULL, "(?-i)GLM_|\\bglm\\b"},
    {"cudnn", "cudnn<9", NULL, "(?-i)\\bcudnn[A-Z]|\\bCUDNN_[A-Z]"},
    {"hdf5", "hdf5<1.13", NULL, "\\bhss?ize_t\\b|(?-i)\\bH5[A-Z]"},
    {"hdf5", "hdf5<1.11", NULL, "(?-i)\\bH5[A-Z]\\w+3\\("},
    {"openmpi", "mpich", NULL, "(?-i)\\bMPI::|'MPI' has not been declared"},
    {"glog", "glog<0.7", NULL, "glog"},
    {"libprotobuf", "libprotobuf<3.22", NULL, "\\babsl\\b|protobuf"},
    {"fmt", "fmt<10", NULL, "\\bfmt\\b"},
    {"ffmpeg", "ffmpeg<5", NULL, "(?-i)\\bav(?:codec)?_[a-z]|\\bAV[A-Z]"},
    {"tbb-devel", "tbb-devel<2021", NULL, "\\btbb\\b"},
    {"ucx", "ucx<1.15", NULL, "\\buc[pst]_"},
    {"numpy", "numpy<2", NULL, "(?-i)numpy|NumPy|PyArray_|NPY_"},
    {"python", "python<3.11", NULL,
     "longintrepr|PyThreadState|PyFrameObject|_Py[A-Z]|named "
     "'imp'|ImpImporter|SafeConfigParser|KeyError: '__version__'|NOT find Python3? .missing"},
    {"setuptools", "setuptools<72", NULL,
     "(?:Import|Attribute|ModuleNotFound)Error\\b.*(?:distutils|setuptools\\.)"},
    {"cython", "cython<3", NULL, "\\.p(?:yx|xd):|Cython"},
    {0}};

bool older_fits(const older_package *row, const char *complaint)
{
    SCOPED_ARENA(a);
    match found;
    return row->complaint && pattern_match(&found, pattern_new(a, row->complaint, PATTERN_ANYWHERE),
                                           (span){complaint, strlen(complaint)}, 0);
}

const older_package *older_for_complaint(const text_list *listed, const char *complaint)
{
    for (const older_package *row = older_packages; row->package; row++) {
        if (packages_have(listed, row->package) && !text_list_has(listed, row->version) &&
            older_fits(row, complaint)) {
            return row;
        }
    }
    return NULL;
}
