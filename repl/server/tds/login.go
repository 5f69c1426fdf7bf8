package tds

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"copyinto/executor"
	"copyinto/executor/format/tabular"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/expr/function"
)

// The versions of the protocol, by their first bytes. 8.0 differs from 7.4 only in its TLS.
const (
	version73, version74, version80 = 0x73, 0x74, 0x08

	featureUTF8 = 0x0A
	featuresEnd = 0xFF
)

var (
	errLoginFailed = &diag.Kind{
		TSQL: diag.TSQL{Number: 18456, Level: 14, State: 1, Text: "Login failed for user '{1}'."},
	}
	errOldVersion = &diag.Kind{Text: "a version of TDS before 7.3 is not supported", Gap: true}
)

// login is what a client says of itself.
type login struct {
	version                            uint32
	packetSize                         int
	user, password, language, database string
	library                            string
	readsUTF8                          bool
}

// isODBC goes by the name of the client's library, which FreeTDS's driver leaves empty.
func (l login) isODBC() bool { return l.library == "ODBC" || l.library == "" }

func parseLogin(message []byte) (l login, err error) {
	// The places of what is read in the fixed part.
	const (
		versionAt, packetSizeAt, flagsAt             = 4, 8, 27
		userAt, passwordAt, extensionAt, libraryAt   = 40, 44, 56, 60
		languageAt, databaseAt, fixedSize, hasExtras = 64, 68, 72, 0x10
	)
	if len(message) < fixedSize {
		return l, malformed("the login has only %d bytes", len(message))
	}
	from := func(offset int) *tabular.Reader { return tabular.NewReader(message[min(offset, len(message)):]) }
	field := func(at int) []byte {
		r := from(int(le.Uint16(message[at:])))
		encoded := r.Bytes(2 * int(le.Uint16(message[at+2:])))
		err = cmp.Or(err, r.Err())
		return encoded
	}
	l.version, l.packetSize = le.Uint32(message[versionAt:]), int(le.Uint32(message[packetSizeAt:]))
	l.user, l.password = tabular.Text(field(userAt)), tabular.Text(unscramble(field(passwordAt)))
	l.language, l.database = tabular.Text(field(languageAt)), tabular.Text(field(databaseAt))
	l.library = tabular.Text(field(libraryAt))
	if message[flagsAt]&hasExtras == 0 {
		return l, err
	}
	features := from(from(int(le.Uint16(message[extensionAt:]))).Uint(4))
	for features.More() && features.Peek() != featuresEnd {
		l.readsUTF8 = features.Byte() == featureUTF8 || l.readsUTF8
		features.Bytes(features.Uint(4))
	}
	return l, cmp.Or(err, features.Err())
}

func unscramble(password []byte) (plain []byte) {
	for _, b := range password {
		b ^= 0xA5
		plain = append(plain, b<<4|b>>4)
	}
	return plain
}

func (c *connection) logIn(ctx context.Context) error {
	if c.in.kind != kindLogin {
		return malformed("a message of type 0x%02X stands where the login should", c.in.kind)
	}
	message, err := c.in.whole(mostBeforeLogin)
	if err != nil {
		return err
	}
	c.login, err = parseLogin(message)
	if err != nil {
		return err
	}
	switch major := c.login.version >> 24; {
	case major < version73 && major != version80:
		return errOldVersion.New().WithHint("ask the driver for 7.4, as with TDS_Version=7.4")
	case major != version73:
		c.login.version = version74<<24 | 4
	}
	if !c.server.Admits(c.login.password) {
		return errLoginFailed.New(c.login.user)
	}
	if err := c.openSession(ctx); err != nil {
		return err
	}
	return c.welcome()
}

// openSession gives the connection a session that is as its login asked.
func (c *connection) openSession(ctx context.Context) (err error) {
	c.session, err = c.server.OpenSession(c.dialect)
	if err != nil {
		return err
	}
	c.session.User = c.login.user
	if c.login.database != "" {
		err = c.runOwn(ctx, "USE "+bracketed(c.login.database))
	}
	if c.login.language != "" && err == nil {
		err = c.runOwn(ctx, "SET LANGUAGE "+bracketed(c.login.language))
	}
	return err
}

func bracketed(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }

// runOwn runs SQL that the client has not written, and gives its first error.
func (c *connection) runOwn(ctx context.Context, sql string) error {
	var seen firstFailure
	err := c.session.Run(ctx, executor.SQL(sql), nil, &seen)
	return errors.Join(seen.err, err)
}

type firstFailure struct {
	session.Silence
	err error
}

func (f *firstFailure) Failure(err *diag.Error) { f.err = cmp.Or(f.err, error(err)) }

func (c *connection) welcome() error {
	const transactSQL = 1
	r, size := c.newReply(), min(max(cmp.Or(c.login.packetSize, usualPacket), leastPacket), mostPacket)
	r.announceDatabase()
	r.announce(changeLanguage, tabular.AppendName(nil, cmp.Or(c.login.language, "us_english")), []byte{0})
	acknowledgement := tabular.AppendName(be.AppendUint32([]byte{transactSQL}, c.login.version), "Microsoft SQL Server")
	r.sized(tokenLoginAck, append(acknowledgement, c.version()...))
	if c.login.readsUTF8 {
		c.out.data = append(le.AppendUint32(append(c.out.data, tokenFeatureAck, featureUTF8), 1), 1, featuresEnd)
	}
	r.announce(changePacketSize,
		tabular.AppendName(nil, strconv.Itoa(size)), tabular.AppendName(nil, strconv.Itoa(usualPacket)))
	c.out.spid = uint16(c.session.ProcessID())
	err := r.end()
	c.out.size = size
	return err
}

// version is the server's major and minor version, and its build.
func (c *connection) version() []byte {
	var numbers [3]int
	for i, part := range strings.Split(function.ProductVersion(c.dialect), ".")[:len(numbers)] {
		numbers[i], _ = strconv.Atoi(part) // they are our own
	}
	return be.AppendUint16([]byte{byte(numbers[0]), byte(numbers[1])}, uint16(numbers[2]))
}
