package files

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"copyinto/planner/plan"
)

// address is a location in the form in which mounts compare it.
type address struct {
	// root is "@STAGE" or "scheme://container@host", and "" for a path.
	root string
	// key follows the root and a slash. A path's key is absolute, with forward slashes.
	key string
	// windows paths ignore letter case.
	windows bool
	// url is what a remote address was made from, with its container and host in lower case.
	url plan.URL
}

func (a address) isStage() bool { return strings.HasPrefix(a.root, "@") }
func (a address) isPath() bool  { return a.root == "" }

// masked hides the address's secrets wherever a server or library repeats them.
func (a address) masked(text string) string {
	for _, secret := range []string{a.url.User(), a.url.Query()} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// remoteAddress unescapes the key of a web URL. That of any other is literal.
func remoteAddress(u plan.URL) address {
	u.Container, u.Host = strings.ToLower(u.Container), strings.ToLower(u.Host)
	a := address{root: u.Scheme + "://" + u.Authority(), key: strings.TrimPrefix(u.Path, "/"), url: u}
	if plain, err := url.PathUnescape(a.key); err == nil && u.IsWeb() {
		a.key = plain
	}
	return a
}

func hasDrive(text string) bool {
	if len(text) < 2 || text[1] != ':' {
		return false
	}
	isLetter := 'a' <= text[0] && text[0] <= 'z' || 'A' <= text[0] && text[0] <= 'Z'
	return isLetter && (len(text) == 2 || text[2] == '/' || text[2] == '\\')
}

// isWindowsPath reports whether a key starts with a drive or a server's name.
func isWindowsPath(key string) bool { return hasDrive(key) || strings.HasPrefix(key, "//") }

// localAddress places a path or a file:// URL, leaving its dot segments as they are.
func (f *Files) localAddress(u plan.URL) address {
	text := u.Path
	if u.Scheme == "file" && strings.HasPrefix(text, "/") && hasDrive(text[1:]) {
		text = text[1:]
	}
	key := strings.ReplaceAll(text, `\`, "/")
	if strings.HasPrefix(text, "//") {
		key = "/" + strings.TrimLeft(key, "/")
	}
	a := address{key: key, windows: strings.Contains(text, `\`) || hasDrive(key)}
	home := f.config.Env.Home()
	if home != "" && strings.HasPrefix(key, "~/") {
		a.key = filepath.ToSlash(home) + key[1:]
	} else if !strings.HasPrefix(key, "/") && !hasDrive(key) {
		a.key = joinKey(filepath.ToSlash(f.config.WorkDir), key)
	}
	return a
}

// cleaned resolves a path's dot segments, keeping a final slash and a server's two leading ones.
func (a address) cleaned() address {
	key := path.Clean(a.key)
	if strings.HasPrefix(a.key, "//") {
		key = "/" + key
	}
	base := path.Base(a.key)
	if strings.HasSuffix(a.key, "/") || base == "." || base == ".." {
		key = joinKey(key, "")
	}
	a.key = key
	return a
}

// parseStage reads a mount's @db.schema.name/path, folding unquoted names as Snowflake does.
func parseStage(text string) address {
	var root strings.Builder
	quoted := false
	for i, r := range text {
		switch {
		case r == '"':
			quoted = !quoted
		case r == '/' && !quoted:
			return address{root: root.String(), key: text[i+1:]}
		case quoted:
			root.WriteRune(r)
		default:
			root.WriteString(strings.ToUpper(string(r)))
		}
	}
	return address{root: root.String()}
}

// joinKey puts exactly one slash between a folder and what follows. The folder "" is a root.
func joinKey(folder, rest string) string {
	if folder == "" || strings.HasSuffix(folder, "/") || strings.HasSuffix(folder, `\`) {
		return folder + rest
	}
	return folder + "/" + rest
}

// climbs reports whether a relative key has a ".." segment.
func climbs(key string) bool {
	for segment := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment == ".." {
			return true
		}
	}
	return false
}
