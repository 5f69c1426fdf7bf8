package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

func (s *Server) findCertificate() (*Certificate, error) {
	pair, err := s.keyPair()
	if err != nil {
		return nil, fmt.Errorf("the certificate cannot be used: %w", err)
	}
	var chain []byte
	for _, link := range pair.Certificate {
		chain = append(chain, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: link})...)
	}
	file := filepath.Join(s.Folder(), "certificate.pem")
	return &Certificate{Pair: pair, File: file}, os.WriteFile(file, chain, 0o600)
}

func (s *Server) keyPair() (tls.Certificate, error) {
	if s.config.CertificateFile != "" {
		return tls.LoadX509KeyPair(s.config.CertificateFile, s.config.KeyFile)
	}
	hosts := []string{"localhost", loopback, "::1"}
	for _, l := range s.listeners {
		hosts = append(hosts, l.endpoint.Host)
	}
	if machine, err := os.Hostname(); err == nil {
		hosts = append(hosts, machine)
	}
	return selfSigned(hosts)
}

// selfSigned makes a certificate whose key never leaves memory.
func selfSigned(hosts []string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "localhost", Organization: []string{"copyinto"}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:        true, BasicConstraintsValid: true,
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
}
