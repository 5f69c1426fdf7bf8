package function

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/variant"
)

var errUnparsed = &diag.Kind{Text: "cannot parse '{1}': {2}"}

// jsonFields are an object's members, as JSON, by key.
type jsonFields map[string]string

func (f jsonFields) object() (value.Value, error) {
	members := make([]variant.Member, 0, len(f))
	for key, json := range f {
		members = append(members, variant.Member{Key: key, Value: json})
	}
	return objectOf(members)
}

// permissive lets the argument at place flag turn a failure into an object that describes it.
func permissive(flag int, parse func(args []value.Value) (jsonFields, error)) evalFunc {
	return func(args []value.Value) (value.Value, error) {
		fields, err := parse(args)
		if err != nil && intAt(args, flag, 0) == 0 {
			return value.Null, errUnparsed.New(args[0].Text(), err.Error())
		} else if err != nil {
			fields = jsonFields{"error": variant.Quote(err.Error())}
		}
		return fields.object()
	}
}

func quoteIf(present bool, text string) string {
	if !present {
		return "null"
	}
	return variant.Quote(text)
}

// parseURL only cuts: unlike net/url, it neither decodes nor refuses what is between the marks.
func parseURL(args []value.Value) (jsonFields, error) {
	scheme, rest, hasScheme := strings.Cut(args[0].Text(), ":")
	if !hasScheme || scheme == "" || strings.ContainsAny(scheme, "/?# ") {
		return nil, errors.New("scheme not specified")
	}
	rest, fragment, hasFragment := strings.Cut(rest, "#")
	path, query, hasQuery := strings.Cut(rest, "?")
	host, hasHost := strings.CutPrefix(path, "//")
	port, hasPath := "", true
	if hasHost {
		host, path, hasPath = strings.Cut(host, "/")
		if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexAny(host, "]@") {
			host, port = host[:colon], host[colon+1:]
		}
	}
	fields := jsonFields{
		"scheme":     variant.Quote(scheme),
		"host":       quoteIf(hasHost, host),
		"port":       quoteIf(port != "", port),
		"path":       quoteIf(hasPath, path),
		"query":      quoteIf(hasQuery, query),
		"fragment":   quoteIf(hasFragment, fragment),
		"parameters": "null",
	}
	if !hasQuery {
		return fields, nil
	}
	parameters := jsonFields{}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		key, text, hasValue := strings.Cut(pair, "=")
		parameters[key] = quoteIf(hasValue, text)
	}
	object, err := parameters.object()
	fields["parameters"] = object.Text()
	return fields, err
}

func parseIP(args []value.Value) (jsonFields, error) {
	kind := strings.ToLower(args[1].Text())
	if kind != "inet" && kind != "cidr" {
		return nil, errors.New("the type is 'INET' or 'CIDR'")
	}
	host, _, hasMask := strings.Cut(args[0].Text(), "/")
	address, err := netip.ParseAddr(host)
	if err != nil {
		return nil, errors.New("not an IP address")
	}
	fields := jsonFields{
		"host":                  variant.Quote(host),
		"ip_type":               variant.Quote(kind),
		"netmask_prefix_length": "null",
		"snowflake$type":        `"ip_address"`,
	}
	name, spell := "hex_ipv6", func(n *big.Int) string { return fmt.Sprintf(`"%032X"`, n) }
	fields["family"] = "6"
	if address.Is4() {
		fields["family"], name, spell = "4", "ipv4", (*big.Int).String
	}
	number := new(big.Int).SetBytes(address.AsSlice())
	fields[name] = spell(number)
	padded, word := append(address.AsSlice(), make([]byte, 12)...), binary.BigEndian.Uint32
	fields["ip_fields"] = fmt.Sprintf("[%d,%d,%d,%d]",
		word(padded), word(padded[4:]), word(padded[8:]), word(padded[12:]))
	if !hasMask {
		return fields, nil
	}
	prefix, err := netip.ParsePrefix(args[0].Text())
	if err != nil {
		return nil, errors.New("not a length of prefix")
	}
	start := new(big.Int).SetBytes(prefix.Masked().Addr().AsSlice())
	size := new(big.Int).Lsh(big.NewInt(1), uint(address.BitLen()-prefix.Bits()))
	end := new(big.Int).Add(start, size)
	end.Sub(end, big.NewInt(1))
	fields["netmask_prefix_length"] = strconv.Itoa(prefix.Bits())
	fields[name+"_range_start"], fields[name+"_range_end"] = spell(start), spell(end)
	return fields, nil
}
