package types

import (
	"slices"
	"strconv"
	"strings"
)

// languagePages has the words of a collation's name that give it another code page than 1252. The first match counts.
var languagePages = []struct {
	page  int
	words []string
}{
	{1251, []string{"cyrillic", "bashkir", "kazakh", "macedonian", "tatar", "ukrainian", "yakut"}},
	{1250, []string{
		"albanian", "bosnian", "croatian", "czech", "hungarian", "polish", "romanian", "serbian", "slovak",
		"slovenian", "turkmen",
	}},
	{1253, []string{"greek"}},
	{1254, []string{"azeri", "turkish", "uzbek"}},
	{1255, []string{"hebrew"}},
	{1256, []string{"arabic", "dari", "persian", "uighur", "urdu"}},
	{1257, []string{"estonian", "latvian", "lithuanian"}},
	{1258, []string{"vietnamese"}},
	{874, []string{"thai"}},
	{932, []string{"japanese"}},
	{936, []string{"prc", "simplified"}},
	{949, []string{"korean"}},
	{950, []string{"chinese"}},
}

// codePageOf is the value.Type.CodePage of a collation, given the lower-case parts of its name.
func codePageOf(parts []string) int {
	for _, part := range parts {
		digits, isPage := strings.CutPrefix(part, "cp")
		page, _ := strconv.Atoi(digits)
		if isPage && page > 1 { // CP1 is 1252
			return page
		}
	}
	for _, language := range languagePages {
		if slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(language.words, part) }) {
			return language.page
		}
	}
	return 0
}

// doubleByteCollations has a collation for each code page that no SQL_Latin1_General one has.
var doubleByteCollations = map[int]string{
	932: "Japanese", 936: "Chinese_PRC", 949: "Korean_Wansung", 950: "Chinese_Taiwan_Stroke",
}

// collationOfPage names a collation with this code page, without its sensitivities.
func collationOfPage(page int) string {
	if name := doubleByteCollations[page]; name != "" {
		return name
	}
	return "SQL_Latin1_General_CP" + strconv.Itoa(page)
}
