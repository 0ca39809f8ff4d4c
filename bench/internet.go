package main

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

const hostSuffix = ".agents.example"

func hostName(n int) string { return fmt.Sprint("agent", n, hostSuffix) }

// An internet is a proxy on loopback that is itself every host under hostSuffix.
// A registry whose settings name it can reach nothing else. Each host still
// costs a connection, a TLS handshake and HTTP/2 of its own.
type internet struct {
	*http.Server
	// network is the section of a settings file that leads to it.
	network string
}

func startInternet(dir string, hosts http.Handler) (*internet, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{"*" + hostSuffix}, NotAfter: time.Now().Add(24 * time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	authority := filepath.Join(dir, "ca.pem")
	if err := errors.Join(err, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600)); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Handler: hosts, ErrorLog: log.New(io.Discard, "", 0),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}, SessionTicketsDisabled: true},
	}
	go server.ServeTLS(tunnels{listener}, "", "") //nolint:errcheck // it ends with Close
	return &internet{server, fmt.Sprintf("network: {proxy: 'http://%s', proxy_filters: true, ca_file: %q}\n", listener.Addr(), authority)}, nil
}

// tunnels answers each connection's CONNECT, and then hands it to the server.
type tunnels struct{ net.Listener }

func (t tunnels) Accept() (net.Conn, error) {
	connection, err := t.Listener.Accept()
	return &tunnel{Conn: connection}, err
}

type tunnel struct {
	net.Conn
	open bool
}

func (t *tunnel) Read(p []byte) (int, error) {
	if !t.open {
		t.open = true
		// The client sends nothing more until it has the answer.
		if _, err := http.ReadRequest(bufio.NewReaderSize(t.Conn, 256)); err != nil {
			return 0, err
		}
		if _, err := io.WriteString(t.Conn, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
			return 0, err
		}
	}
	return t.Conn.Read(p)
}

// settingsFlags writes a settings file, and returns the flags that name it.
func settingsFlags(dir, settings string) ([]string, error) {
	path := settingsFile(dir)
	return []string{"--config", path}, os.WriteFile(path, []byte(settings), 0o600)
}

func settingsFile(dir string) string { return filepath.Join(dir, "registry.yaml") }
