package grammar

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// scanner cuts text into tokens and drops spaces and comments. It never fails:
// a stray character is punctuation that no rule accepts.
type scanner struct {
	*language
	text string
	pos  int
	// open is the quote or comment that the text ended in. The splitter carries it to the next line.
	open enclosure
}

// enclosure is a quoted text or block comment whose end has not been reached.
type enclosure struct {
	closer string
	depth  int // of nested comments
}

const commentEnd = "*/"

// next returns the next token's type and start; it ends at s.pos.
func (s *scanner) next() (kind lexer.TokenType, start int) {
	for s.pos < len(s.text) {
		start = s.pos
		switch c := s.text[start]; {
		case c <= ' ':
			s.pos++
		case isLetter(c):
			return s.word(), start
		case isDigit(c), c == '.' && isDigit(s.at(1)):
			return s.number(), start
		case c == '-' && s.at(1) == '-', c == '/' && s.at(1) == '/' && !s.tsql:
			s.skipUntil("\n")
		case c == '/' && s.at(1) == '*':
			if s.enclosed(2, commentEnd, tokenWord) == tokenUnclosed {
				return tokenUnclosed, start
			}
		case c < utf8.RuneSelf:
			return s.symbol(c), start
		default:
			r, size := utf8.DecodeRuneInString(s.text[start:])
			if s.tsql && unicode.Is(unicode.Sc, r) && s.moneyPrefix(size) > 0 {
				s.pos += s.moneyPrefix(size)
				return s.number(), start
			}
			if !isBlank(r) {
				return s.word(), start
			}
			s.pos += size
		}
	}
	return lexer.EOF, len(s.text)
}

// token returns the next token as the grammar sees it.
func (s *scanner) token(words map[string]knownWord) lexer.Token {
	previousEnd := s.pos
	kind, start := s.next()
	text := s.text[start:s.pos]
	if kind == tokenWord {
		text, kind = classify(text, words)
	}
	return lexer.Token{Type: kind, Value: text, Pos: lexer.Position{Offset: start, Column: previousEnd}}
}

func classify(word string, words map[string]knownWord) (string, lexer.TokenType) {
	var buffer [24]byte
	if len(word) <= len(buffer) {
		for i := range len(word) {
			buffer[i] = word[i]
			if 'a' <= word[i] && word[i] <= 'z' {
				buffer[i] -= 'a' - 'A'
			}
		}
		if known, ok := words[string(buffer[:len(word)])]; ok {
			return known.upper, known.kind
		}
	}
	return upperASCII(word), tokenWord
}

func (s *scanner) at(ahead int) byte {
	if s.pos+ahead < len(s.text) {
		return s.text[s.pos+ahead]
	}
	return 0
}

func (s *scanner) skipUntil(stops string) {
	if i := strings.IndexAny(s.text[s.pos:], stops); i >= 0 {
		s.pos += i
	} else {
		s.pos = len(s.text)
	}
}

func (s *scanner) skipWhile(in func(byte) bool) {
	for s.pos < len(s.text) && in(s.text[s.pos]) {
		s.pos++
	}
}

func (s *scanner) word() lexer.TokenType {
	if s.at(1) == '\'' {
		switch prefix := s.at(0) | 0x20; {
		case prefix == 'n' && s.tsql:
			return s.enclosed(2, "'", tokenString)
		case prefix == 'x' && !s.tsql:
			return s.enclosed(2, "'", tokenBinary)
		}
	}
	s.skipName()
	if !s.tsql && strings.HasPrefix(s.text[s.pos:], "://") {
		s.skipUntil(" \t\r\n;")
		return tokenURL
	}
	return tokenWord
}

func (s *scanner) skipName() {
	for s.pos < len(s.text) {
		switch c := s.text[s.pos]; {
		case isLetter(c), isDigit(c), c == '$', s.tsql && (c == '#' || c == '@'):
			s.pos++
		case c < utf8.RuneSelf:
			return
		default:
			r, size := utf8.DecodeRuneInString(s.text[s.pos:])
			if isBlank(r) {
				return
			}
			s.pos += size
		}
	}
}

func (s *scanner) number() lexer.TokenType {
	if s.tsql && s.at(0) == '0' && s.at(1)|0x20 == 'x' {
		s.pos += 2
		s.skipWhile(isHex)
		for size := continuationAt(s.text[s.pos:]); size > 0; size = continuationAt(s.text[s.pos:]) {
			s.pos += size
			s.skipWhile(isHex)
		}
		return tokenBinary
	}
	s.skipWhile(isDigit)
	if s.at(0) == '.' {
		s.pos++
		s.skipWhile(isDigit)
	}
	signed := s.at(1) == '+' || s.at(1) == '-'
	if s.at(0)|0x20 == 'e' && (isDigit(s.at(1)) || signed && isDigit(s.at(2))) {
		s.pos += 2
		s.skipWhile(isDigit)
	} else if s.tsql && s.at(0)|0x20 == 'e' && !isLetter(s.at(1)) { // 1e is 1e0
		s.pos++
	}
	return tokenNumber
}

func (s *scanner) symbol(c byte) lexer.TokenType {
	switch {
	case c == '(', c == ')', c == ',', c == ';':
	case c == '\'':
		return s.enclosed(1, "'", tokenString)
	case c == '"':
		return s.enclosed(1, `"`, tokenQuoted)
	case c == '[' && s.tsql:
		return s.enclosed(1, "]", tokenQuoted)
	case c == '#' && s.tsql:
		s.skipName()
		return tokenWord
	case c == '@' && s.tsql:
		s.skipName()
		return tokenVariable
	case c == '@':
		return s.stage()
	case c == '$':
		return s.dollar()
	case c == '|' && s.tsql && s.at(1) == '|' && s.at(2) == '=':
		s.pos += 2
	case s.at(1) > ' ' && !isDigit(s.at(1)) && s.isOperatorPair(s.text[s.pos:s.pos+2]):
		s.pos++
	}
	s.pos++
	return s.punctuation
}

func (s *scanner) dollar() lexer.TokenType {
	switch next := s.at(1); {
	case next == '$' && !s.tsql:
		return s.enclosed(2, "$$", tokenString)
	case s.tsql && s.moneyPrefix(1) > 0:
		s.pos += s.moneyPrefix(1)
		return s.number()
	case isDigit(next):
		s.pos++
		s.skipWhile(isDigit)
		return tokenField
	case isLetter(next):
		s.skipName()
		if s.tsql {
			return tokenWord // $action
		}
		return tokenVariable
	}
	s.pos++
	return s.punctuation
}

// moneyPrefix measures what stands before the digits of $1, $-1 or £ .5, given the currency symbol's size.
// It is 0 where no amount follows the symbol.
func (s *scanner) moneyPrefix(size int) int {
	for s.at(size) == ' ' {
		size++
	}
	if s.at(size) == '-' || s.at(size) == '+' {
		size++
	}
	if isDigit(s.at(size)) || s.at(size) == '.' && isDigit(s.at(size+1)) {
		return size
	}
	return 0
}

func (s *scanner) stage() lexer.TokenType {
	for {
		s.skipUntil(" \t\r\n;,()\"'")
		if s.at(0) != '"' {
			return tokenStage
		}
		if s.enclosed(1, `"`, tokenStage) == tokenUnclosed {
			return tokenUnclosed
		}
	}
}

// enclosed passes over an opener of the given length and everything up to its closer.
func (s *scanner) enclosed(opener int, closer string, kind lexer.TokenType) lexer.TokenType {
	s.pos += opener
	s.open = enclosure{closer: closer}
	if !s.close() {
		return tokenUnclosed
	}
	return kind
}

// close moves past the end of the open enclosure, and reports whether the text holds it.
func (s *scanner) close() bool {
	closer := s.open.closer
	escapes := closer == "'" && !s.tsql
	nests := closer == commentEnd && s.tsql
	for ; s.pos < len(s.text); s.pos++ {
		switch c := s.text[s.pos]; {
		case c == '\\' && escapes:
			s.pos++
		case c == '/' && nests && s.at(1) == '*':
			s.pos++
			s.open.depth++
		case c != closer[0], len(closer) == 2 && s.at(1) != closer[1]:
		case len(closer) == 1 && s.at(1) == c: // doubled
			s.pos++
		case s.open.depth > 0:
			s.pos++
			s.open.depth--
		default:
			s.pos += len(closer)
			s.open = enclosure{}
			return true
		}
	}
	s.pos = len(s.text)
	return false
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

// isBlank takes in the byte-order mark and the no-break space, which come along with pasted text.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }
