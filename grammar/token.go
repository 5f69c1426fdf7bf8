package grammar

import (
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// A token's Value is its text, with quotes kept and ASCII letters of words in
// upper case. Pos.Offset is where it starts, and Pos.Column is where the token
// before it ended, which gives participle's EndPos an exact end.
const (
	tokenWord      lexer.TokenType = iota // a name
	tokenClause                           // a name that is never an alias without AS
	tokenKeyword                          // a reserved word
	tokenQuoted                           // "name" or [name]
	tokenString                           // 'text', N'text' or $$text$$
	tokenNumber                           //
	tokenBinary                           // 0x1F or X'1F'
	tokenVariable                         // @x, @@x or $x
	tokenField                            // $1
	tokenStage                            // @stage/path
	tokenURL                              // file:///path
	tokenSnowflake                        // punctuation, typed by language so that a rule can be for one only
	tokenTSQL                             //
	tokenUnclosed                         // a quote or comment that runs to the end of the text
)

// vocabulary names the token types for participle, which is only ever handed ready-made tokens.
type vocabulary struct{}

var tokenNames = map[string]lexer.TokenType{
	"EOF": lexer.EOF, "Word": tokenWord, "Clause": tokenClause, "Keyword": tokenKeyword, "Quoted": tokenQuoted,
	"String": tokenString, "Number": tokenNumber, "Variable": tokenVariable, "Stage": tokenStage, "URL": tokenURL,
	"Snowflake": tokenSnowflake, "TSQL": tokenTSQL,
}

func (vocabulary) Symbols() map[string]lexer.TokenType { return tokenNames }

func (vocabulary) Lex(string, io.Reader) (lexer.Lexer, error) { return &blanks{}, nil }

// blanks yields empty tokens, to size a buffer that is then filled in place.
type blanks struct{ left int }

func (b *blanks) Next() (lexer.Token, error) {
	b.left--
	if b.left <= 0 {
		return lexer.Token{Type: lexer.EOF}, nil
	}
	return lexer.Token{}, nil
}

func isWord(t *lexer.Token) bool { return t.Type >= tokenWord && t.Type <= tokenKeyword }

func isName(t *lexer.Token) bool {
	return t.Type == tokenWord || t.Type == tokenClause || t.Type == tokenQuoted
}

func tokenEnd(t *lexer.Token) int { return t.Pos.Offset + len(t.Value) }

// wordSet is a short list of words or symbols. Searching it is quicker than hashing, and it costs nothing at start-up.
type wordSet []string

func (s wordSet) has(word string) bool { return slices.Contains(s, word) }

// isOneOf serves where the words are too few to need a name.
func isOneOf(word string, words ...string) bool { return slices.Contains(words, word) }

func upperASCII(word string) string {
	for i := range len(word) {
		if c := word[i]; 'a' <= c && c <= 'z' {
			upper := []byte(word)
			for j, c := range upper {
				if 'a' <= c && c <= 'z' {
					upper[j] = c - 'a' + 'A'
				}
			}
			return string(upper)
		}
	}
	return word
}

// isSpelled reports whether text is a keyword, in any letter case.
func isSpelled(text, keyword string) bool {
	return len(text) == len(keyword) && strings.EqualFold(text, keyword)
}
