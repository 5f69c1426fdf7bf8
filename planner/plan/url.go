package plan

import (
	"strings"

	"copyinto/grammar"
)

// SplitScheme recognises a URL, and gives its scheme in lower case. One letter before the colon is a drive.
func SplitScheme(text string) (scheme, rest string, ok bool) {
	scheme, rest, ok = strings.Cut(text, "://")
	if !ok || len(scheme) < 2 || strings.ContainsAny(scheme, `/\ `) {
		return "", text, false
	}
	return strings.ToLower(scheme), rest, true
}

// IsRemote reports whether text is a URL of another machine, and not a path or a file:// URL.
func IsRemote(text string) bool {
	scheme, _, ok := SplitScheme(text)
	return ok && scheme != "file"
}

// SplitQuery parts a remote URL from its query string, which keeps its question mark. A local path has none.
func SplitQuery(text string) (base, query string) {
	scheme, rest, _ := SplitScheme(text)
	_, rest = grammar.CutUser(scheme, rest)
	mark := strings.IndexByte(rest, '?')
	if mark < 0 || !IsRemote(text) {
		return text, ""
	}
	return text[:len(text)-len(rest)+mark], rest[mark:]
}

// Public returns a URL or path without its query string and user information, which may be secret.
func Public(text string) string {
	public, _, _ := SplitSecrets(text)
	return public
}

// SplitSecrets does not use net/url, which refuses hosts such as the {placeholder} of a tutorial.
func SplitSecrets(text string) (public, user, query string) {
	scheme, rest, ok := SplitScheme(text)
	if !ok || scheme == "file" {
		return text, "", ""
	}
	head := text[:len(text)-len(rest)]
	user, rest = grammar.CutUser(scheme, rest)
	rest, query, _ = strings.Cut(rest, "?")
	return head + rest, user, query
}

// ContainerBeforeHost reports whether the scheme's URLs read container@host.
func ContainerBeforeHost(scheme string) bool {
	return scheme == "abfss" || scheme == "abfs" || scheme == "wasbs" || scheme == "wasb"
}
