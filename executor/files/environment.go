package files

import (
	"cmp"
	"net/http"
	"net/url"
	"runtime"

	"golang.org/x/net/http/httpproxy"
)

// Environment looks up a variable, as os.LookupEnv does. Nil is an empty environment.
type Environment func(name string) (string, bool)

// Get is "" for a variable that is not set.
func (e Environment) Get(name string) string {
	if e == nil {
		return ""
	}
	text, _ := e(name)
	return text
}

// Home is the user's home folder, or "" if there is none.
func (e Environment) Home() string {
	if runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return e.Get("HOME")
}

// proxy is http.ProxyFromEnvironment for this environment.
func (e Environment) proxy() func(*http.Request) (*url.URL, error) {
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(e.Get("HTTP_PROXY"), e.Get("http_proxy")),
		HTTPSProxy: cmp.Or(e.Get("HTTPS_PROXY"), e.Get("https_proxy")),
		NoProxy:    cmp.Or(e.Get("NO_PROXY"), e.Get("no_proxy")),
		CGI:        e.Get("REQUEST_METHOD") != "",
	}
	proxyFor := config.ProxyFunc()
	return func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
}
