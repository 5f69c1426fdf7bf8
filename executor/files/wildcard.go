package files

import (
	"context"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"copyinto/planner/plan"
)

// wildcards lists a location that is a file, a folder, or a pattern for either.
func (l *lister) wildcards(ctx context.Context, loc plan.Location) ([]*File, error) {
	folder, pattern := splitAtWildcard(loc)
	if pattern == "" || loc.Match == plan.MatchGlob {
		if file, err := l.files.Find(ctx, loc); !NotFound.Is(err) {
			return single(file, err)
		}
	}
	p, err := l.files.resolve(folder, false)
	if err != nil {
		return nil, err
	}
	p = p.asFolder()
	if p.address.windows || !loc.URL.IsRemote() {
		pattern = strings.ReplaceAll(pattern, `\`, "/")
	}
	if loc.Match == plan.MatchGlob && pattern != "" {
		return l.under(ctx, p, l.glob(pattern, p.address.windows))
	}
	w := compileWildcards(pattern, loc.Match == plan.MatchRecursive, p.address.windows)
	found, err := l.under(ctx, p, func(rest string) bool {
		_, ok := w.match(rest)
		return ok
	})
	for _, file := range found {
		file.Wildcards, _ = w.match(file.URL[len(p.url):])
	}
	return found, err
}

// splitAtWildcard cuts a location before the segment that holds its first wildcard.
func splitAtWildcard(loc plan.Location) (folder plan.Location, pattern string) {
	u := loc.URL
	wildcards, separators := "*", `/\`
	if u.IsRemote() {
		separators = "/"
	} else if loc.Match == plan.MatchGlob {
		wildcards = "*?[{"
	}
	inURL := loc.Path == "" && loc.Stage == ""
	path, signature := loc.Path, ""
	if inURL {
		path = u.Path
	} else if at := strings.IndexByte(path, '?'); at >= 0 && u.IsRemote() {
		path, signature = path[:at], path[at:]
	}
	first := strings.IndexAny(path, wildcards)
	if first < 0 {
		return loc, ""
	}
	cut := strings.LastIndexAny(path[:first], separators) + 1
	if inURL {
		loc.URL = u.WithPath(path[:cut])
	} else {
		loc.Path = path[:cut] + signature
	}
	return loc, path[cut:]
}

// glob matches as a shell does, so only a pattern that names them finds dot files.
func (l *lister) glob(pattern string, ignoreCase bool) func(rest string) bool {
	if ignoreCase {
		pattern = strings.ToLower(pattern)
	}
	depth := strings.Count(pattern, "/")
	return func(rest string) bool {
		if ignoreCase {
			rest = strings.ToLower(rest)
		}
		if strings.Contains("/"+rest, "/.") && !strings.Contains("/"+pattern, "/.") {
			return false
		}
		if strings.HasSuffix(rest, "/") {
			return strings.Contains(pattern, "**") || strings.Count(rest, "/") <= depth
		}
		return doublestar.MatchUnvalidated(pattern, rest)
	}
}

// wildcardPath is the part of a T-SQL location from its first wildcard on.
type wildcardPath struct {
	segments []wildcardSegment
	// recursive takes everything below a folder that matches, and not only its own files.
	recursive bool
	// captureRest is set by a final /**, which counts as a wildcard.
	captureRest bool
	// foldersOnly is set by a final slash.
	foldersOnly bool
}

type wildcardSegment struct {
	*regexp.Regexp
	// namesHidden is set when the segment spells out a leading _ or dot.
	namesHidden bool
}

func isHidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

func compileWildcards(pattern string, recursive, ignoreCase bool) wildcardPath {
	w := wildcardPath{recursive: recursive}
	if pattern == "**" || strings.HasSuffix(pattern, "/**") {
		pattern, w.recursive, w.captureRest = strings.TrimSuffix(pattern, "**"), true, true
	}
	pattern, w.foldersOnly = strings.CutSuffix(pattern, "/")
	if pattern == "" {
		return w
	}
	flags := "(?s)"
	if ignoreCase {
		flags = "(?si)"
	}
	translate := strings.NewReplacer(`\\\*`, `\*`, `\*`, `(.*)`)
	for segment := range strings.SplitSeq(strings.ToValidUTF8(pattern, "\uFFFD"), "/") {
		expression := flags + "^" + translate.Replace(regexp.QuoteMeta(segment)) + "$"
		w.segments = append(w.segments, wildcardSegment{regexp.MustCompile(expression), isHidden(segment)})
	}
	return w
}

// match judges a file, or a folder, which ends in a slash, that may hold matching files.
func (w wildcardPath) match(rest string) (captures []string, ok bool) {
	rest, isFolder := strings.CutSuffix(rest, "/")
	names := strings.Split(rest, "/")
	// A folder that matches gives its own files, one level down, but not its folders.
	deepest := 1
	if isFolder {
		deepest = 0
	}
	depth := len(names) - len(w.segments)
	tooShallow := !isFolder && (depth < 0 || depth == 0 && w.foldersOnly)
	tooDeep := depth > deepest && !w.recursive
	if tooShallow || tooDeep {
		return nil, false
	}
	for i, name := range names {
		named := false
		if i < len(w.segments) {
			groups := w.segments[i].FindStringSubmatch(name)
			if groups == nil {
				return nil, false
			}
			captures, named = append(captures, groups[1:]...), w.segments[i].namesHidden
		}
		if isHidden(name) && !named {
			return nil, false
		}
	}
	if w.captureRest && !isFolder {
		captures = append(captures, strings.Join(names[len(w.segments):], "/"))
	}
	return captures, true
}
