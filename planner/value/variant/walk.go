package variant

import (
	"iter"
	"strings"
)

// valueEnd gives the end of the valid value that starts at text[i].
func valueEnd(text string, i int) int {
	for depth := 0; i < len(text); {
		switch text[i] {
		case '"':
			i = stringEnd(text, i)
		case '{', '[':
			depth++
			i++
		case '}', ']':
			depth--
			i++
		default:
			for i++; i < len(text) && isTokenByte(text[i]); {
				i++
			}
		}
		if depth <= 0 {
			break
		}
	}
	return i
}

func stringEnd(text string, i int) int {
	for i++; ; i++ {
		i = plainUntil(text, min(i, len(text)))
		if i == len(text) {
			return i
		}
		if text[i] == '"' {
			return i + 1
		}
		if text[i] == '\\' {
			i++
		}
	}
}

// item returns the key or value after the bracket, comma or colon at text[i], and the place of the next such mark.
func item(text string, i int) (found string, next int) {
	if i >= len(text) || text[i] == ']' || text[i] == '}' {
		return "", i
	}
	start := SkipSpace(text, i+1)
	if start == len(text) || text[start] == ']' || text[start] == '}' {
		return "", start
	}
	end := valueEnd(text, start)
	return text[start:end], SkipSpace(text, end)
}

// Elements yields an array's elements, and nothing for any other value.
func Elements(array string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if KindOf(array) != Array {
			return
		}
		element, next := item(array, 0)
		for i := 0; element != "" && yield(i, element); i++ {
			element, next = item(array, next)
		}
	}
}

// Members yields an object's keys, unquoted, and their values, and nothing for any other value.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if KindOf(object) != Object {
			return
		}
		for key, next := item(object, 0); len(key) >= len(`""`); key, next = item(object, next) {
			var v string
			v, next = item(object, next)
			if !yield(Unquote(key), v) {
				return
			}
		}
	}
}

// MembersOf lists an object's members.
func MembersOf(object string) (members []Member) {
	for key, v := range Members(object) {
		members = append(members, Member{key, v})
	}
	return members
}

// Len counts an array's elements.
func Len(array string) (n int) {
	for range Elements(array) {
		n++
	}
	return n
}

// Element returns an array's element, counting from 0.
func Element(array string, index int) string {
	for i, element := range Elements(array) {
		if i == index {
			return element
		}
	}
	return ""
}

// Get returns the value of an object's first member with this key.
func Get(object, key string) string {
	for k, v := range Members(object) {
		if k == key {
			return v
		}
	}
	return ""
}

// GetIgnoringCase is Get, and failing that the last key that differs only in letter case.
func GetIgnoringCase(object, key string) (found string) {
	for k, v := range Members(object) {
		if k == key {
			return v
		} else if strings.EqualFold(k, key) {
			found = v
		}
	}
	return found
}
