/* The system's libcurl, loaded only for a download. A copy inside a wheel would bring thirty more libraries,
 * and know neither the system's certificates nor its security updates. */
#pragma once

#define CURL_DISABLE_DEPRECATION /* The system's library may be older than these headers. */
#include <curl/curl.h>
#include <glib.h>

/* The curl_easy_ functions of the same names. */
typedef struct {
    CURL *(*init)(void);
    CURLcode (*setopt)(CURL *, CURLoption, ...);
    CURLcode (*perform)(CURL *);
    CURLcode (*getinfo)(CURL *, CURLINFO, ...);
    const char *(*strerror)(CURLcode);
    void (*cleanup)(CURL *);
} libcurl;

/* The library stays loaded until the process ends. */
gboolean libcurl_load(libcurl *out, GError **error);
