libservice_la_SOURCES += \
    src/api/service/capacity.c \
    src/api/service/catalog.c \
    src/api/service/checkpoint.c \
    src/api/service/command.c \
    src/api/service/command.h \
    src/api/service/completeness.c \
    src/api/service/files.c \
    src/api/service/job.c \
    src/api/service/places.c \
    src/api/service/record.c \
    src/api/service/settings.c \
    src/api/service/store.c \
    src/api/service/upgrade.c
include_HEADERS += src/api/dsl2spl-service.h

lib_LTLIBRARIES += libdsl2spl-service.la
libdsl2spl_service_la_SOURCES =
libdsl2spl_service_la_LIBADD = libservice.la -lstdc++ -lm
libdsl2spl_service_la_LDFLAGS = -version-info 0:1:0 -Wl,-z,nodelete \
    -Wl,--version-script=$(srcdir)/src/api/dsl2spl-service.map
EXTRA_libdsl2spl_service_la_DEPENDENCIES = src/api/dsl2spl-service.map
pkgconfig_DATA += dsl2spl-service.pc
EXTRA_DIST += src/api/dsl2spl-service.map
