package grammar

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"copyinto/grammar/diag"
)

// containerSchemes are those whose URLs may read container@host.
var containerSchemes = []string{"abfss", "abfs", "wasbs", "wasb", "abs", "adls"}

// CutUser parts what follows a URL's "scheme://" into its user information and the rest.
// People paste keys into URLs unescaped, so a password may hold any character.
func CutUser(scheme, text string) (user, rest string) {
	at := endOfUser(text)
	if at < 0 {
		return "", text
	}
	if slices.Contains(containerSchemes, strings.ToLower(scheme)) && !strings.Contains(text[:at], ":") {
		return "", text
	}
	return text[:at], text[at+1:]
}

// endOfUser finds the @ before the host, or returns -1.
func endOfUser(text string) int {
	authority := text[:indexOrEnd(text, "/?")]
	at := strings.LastIndexByte(authority, '@')
	name, password, hasColon := strings.Cut(authority, ":")
	hasPort := !strings.Contains(password, "@") && isPort(name, password)
	if !hasColon || hasPort || strings.ContainsAny(name, "[ ") {
		return at
	}
	for {
		after := text[at+1:]
		next := strings.IndexByte(after, '@')
		if next < 0 || at >= 0 && startsWithHost(after, next) {
			return at
		}
		at += 1 + next
	}
}

// isPort tells host:9000 from an access key, which is in capitals, with a secret that starts with digits.
func isPort(host, port string) bool {
	const longestPort = 5
	isKey := host == strings.ToUpper(host) && !strings.Contains(host, ".")
	return port != "" && len(port) <= longestPort && strings.Trim(port, "0123456789") == "" && !isKey
}

// startsWithHost reports whether text is a host and a path, and not more of a password. at is its first @.
func startsWithHost(text string, at int) bool {
	end := indexOrEnd(text, "/?")
	if end > at {
		return false
	}
	inFileName := !strings.Contains(text[at:], "/")
	inQuery := strings.Contains(text[:at], "?") && strings.Contains(text[:at], "=")
	host, port, _ := strings.Cut(text[:end], ":")
	return inFileName || inQuery || strings.Contains(host, ".") || host == "localhost" || isPort(host, port)
}

func indexOrEnd(text, stops string) int {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return i
	}
	return len(text)
}

const wordStops = " \t\r\n'\""

// secretsInURLs finds the user information of URLs, and signed query strings with or without their URL.
func secretsInURLs(text string) []diag.Span {
	var found []diag.Span
	for start := 0; start < len(text); {
		end := start + indexOrEnd(text[start:], wordStops)
		if user := userInWord(text, start, end); !user.IsZero() {
			found = append(found, user)
			start = user.End
			continue
		}
		word := strings.TrimRight(text[start:end], `\;`)
		query := strings.IndexByte(word, '?') + 1
		if isSigned(word[query:], query > 0) {
			found = append(found, diag.Span{Start: start + query, End: start + len(word)})
		}
		start = end + 1
	}
	return found
}

// placeholders stand for a value in a template, such as FORMATMESSAGE's.
var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%s|\{\w*\}`) })

// userInWord spans the user information of the URL in text[start:end], if there is any.
func userInWord(text string, start, end int) diag.Span {
	before, _, isURL := strings.Cut(text[start:end], "://")
	if !isURL {
		return diag.Span{}
	}
	scheme := len(before)
	for scheme > 0 && (isLetter(before[scheme-1]) || isDigit(before[scheme-1])) {
		scheme--
	}
	if scheme == 0 && start > 0 && text[start-1] == '\'' {
		end += indexOrEnd(text[end:], "'\r\n") // in quotes, a password may hold a space
	}
	start += len(before) + len("://")
	user, _ := CutUser(before[scheme:], text[start:end])
	isProse := strings.Contains(user, ": ") || strings.Contains(user, " ") && !strings.Contains(user, ":")
	if user == "" || isProse || !secret.covers(placeholders().ReplaceAllString(user, "")) {
		return diag.Span{}
	}
	return diag.Span{Start: start, End: start + len(user)}
}

// isSigned reports whether a query string holds a secret. With no question mark before it, only a signature counts.
func isSigned(query string, afterMark bool) bool {
	if !strings.Contains(query, "=") || !afterMark && !strings.Contains(query, "&") {
		return false
	}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		counts := strings.EqualFold(name, "sig") || afterMark && MayBeSecret(name)
		if counts && secret.covers(placeholders().ReplaceAllString(value, "")) {
			return true
		}
	}
	return false
}

// secretsInConnectionString finds the values in a text such as Server=x;Pwd=y.
func secretsInConnectionString(text string) []diag.Span {
	if !strings.Contains(text, ";") {
		return nil
	}
	var found []diag.Span
	start := 0
	for pair := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		isPair := !strings.ContainsAny(name, wordStops+":@(") && !strings.ContainsAny(value, "'\n")
		if isPair && !strings.HasPrefix(value, ">") && IsSecret(name, value) {
			found = append(found, diag.Span{Start: start + len(pair) - len(value), End: start + len(pair)})
		}
		start += len(pair) + len(";")
	}
	return found
}
