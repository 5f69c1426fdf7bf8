package plan

import (
	"strings"

	"copyinto/grammar"
)

// URL is a URL or a local path, in parts. It prints without its secrets, which only Reveal, User and Query give.
type URL struct {
	// Scheme is in lower case, and "" for a path.
	Scheme string
	// Container is the name before the host in Azure's container@host.
	Container string
	// Host is a bucket, an account's host, or a server and its port. A local file has none.
	Host string
	// Path is as it was written. After a host, it is empty or starts with a slash.
	Path string

	writtenScheme string
	user, query   string
}

// ParseURL accepts any text. It does not use net/url, which refuses hosts such as the {placeholder} of a tutorial.
func ParseURL(text string) URL {
	scheme, rest, found := strings.Cut(text, "://")
	isDrive := len(scheme) < 2
	if !found || isDrive || strings.ContainsAny(scheme, `/\ `) {
		return URL{Path: text}
	}
	u := URL{Scheme: strings.ToLower(scheme), writtenScheme: scheme}
	if !u.IsRemote() {
		u.Path = rest
		return u
	}
	u.user, rest = grammar.CutUser(u.Scheme, rest)
	rest, u.query, _ = strings.Cut(rest, "?")
	authority, _, _ := strings.Cut(rest, "/")
	u.Host, u.Path = authority, rest[len(authority):]
	if container, host, found := strings.Cut(authority, "@"); found && container != "" {
		u.Container, u.Host = container, host
	}
	return u
}

// IsZero reports whether u was parsed from no text.
func (u URL) IsZero() bool { return u == URL{} }

// LooksLikeURL reports whether u has a scheme, or is a path that may be a mistyped URL, such as " s3://bucket".
func (u URL) LooksLikeURL() bool { return u.Scheme != "" || strings.Contains(u.Path, "://") }

// WrittenScheme is the scheme in the case that it was written in.
func (u URL) WrittenScheme() string { return u.writtenScheme }

// IsStdin reports whether u is "-", which stands for standard input.
func (u URL) IsStdin() bool { return u == URL{Path: "-"} }

// IsRemote reports whether u is on another machine, and not a path or a file:// URL.
func (u URL) IsRemote() bool { return u.Scheme != "" && u.Scheme != "file" }

// IsWeb reports whether u is an http:// or https:// URL.
func (u URL) IsWeb() bool { return u.Scheme == "https" || u.Scheme == "http" }

// Authority is the host, after its container if it has one.
func (u URL) Authority() string {
	if u.Container == "" {
		return u.Host
	}
	return u.Container + "@" + u.Host
}

// User is the secret before the host, such as id:key.
func (u URL) User() string { return u.user }

// Query is the secret after the question mark, such as a shared access signature.
func (u URL) Query() string { return u.query }

// WithQuery replaces the query string; "" removes it.
func (u URL) WithQuery(query string) URL {
	u.query = query
	return u
}

// WithPath replaces the path, and keeps the secrets.
func (u URL) WithPath(path string) URL {
	u.Path = path
	return u
}

// String is the text as it was written, less its secrets.
func (u URL) String() string {
	if u.Scheme == "" {
		return u.Path
	}
	return u.writtenScheme + "://" + u.Authority() + u.Path
}

// GoString keeps the secrets out of %#v too.
func (u URL) GoString() string { return u.String() }

// Reveal is the text with its secrets, which must be neither shown nor stored.
func (u URL) Reveal() string {
	text := u.String()
	if u.user != "" {
		text = u.writtenScheme + "://" + u.user + "@" + u.Authority() + u.Path
	}
	if u.query != "" {
		text += "?" + u.query
	}
	return text
}

// IsRemote reports whether text is a URL of another machine.
func IsRemote(text string) bool { return ParseURL(text).IsRemote() }

// Public returns a URL or path as it may be shown.
func Public(text string) string { return ParseURL(text).String() }
