#include "data/images/libcurl.h"

#include <dlfcn.h>

#include "base/error.h"

gboolean libcurl_load(libcurl *out, GError **error)
{
    void *module = dlopen("libcurl.so.4", RTLD_NOW);
    if (!module)
        module = dlopen("libcurl-gnutls.so.4", RTLD_NOW); /* Debian's git brings only this one. */
    if (!module)
        return FAIL(error, ERROR_INPUT,
                    "a download needs libcurl; install it, as with: sudo apt-get install libcurl4");
    *out = (libcurl){
        .init = dlsym(module, "curl_easy_init"),
        .setopt = dlsym(module, "curl_easy_setopt"),
        .perform = dlsym(module, "curl_easy_perform"),
        .getinfo = dlsym(module, "curl_easy_getinfo"),
        .strerror = dlsym(module, "curl_easy_strerror"),
        .cleanup = dlsym(module, "curl_easy_cleanup"),
    };
    return TRUE;
}
