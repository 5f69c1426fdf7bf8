package grammar

import "strings"

// Mentions reports whether text holds any of some upper-case words, in any letter case and
// even as part of another. It is a quick test that spares most statements a closer look.
func Mentions(text string, words ...string) bool {
	var initials uint32
	for _, word := range words {
		initials |= 1 << (word[0] % 32)
	}
	for i := range len(text) {
		if initials>>(text[i]%32)&1 == 0 {
			continue
		}
		for _, word := range words {
			end := i + len(word)
			if end <= len(text) && text[i+1]&^0x20 == word[1] && strings.EqualFold(text[i:end], word) {
				return true
			}
		}
	}
	return false
}
