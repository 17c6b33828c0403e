package consumer

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Settings are flags and environment variables.
type Settings struct {
	Brokers         []string `required:"" env:"TWINFEED_KAFKA_BROKERS" placeholder:"HOST:PORT" help:"Some of the brokers."`
	Topic           string   `required:"" env:"TWINFEED_KAFKA_TOPIC" help:"The topic to read."`
	Group           string   `required:"" env:"TWINFEED_KAFKA_GROUP" help:"The consumer group. A new one starts at the oldest record."`
	DeadLetterTopic string   `env:"TWINFEED_KAFKA_DEAD_LETTER_TOPIC" help:"An existing topic that gets each refused record, with the cause in a header."`

	TLS     bool   `name:"tls" env:"TWINFEED_KAFKA_TLS" help:"Connect with TLS. Each of the next three implies it."`
	TLSCA   string `name:"tls-ca" env:"TWINFEED_KAFKA_TLS_CA" placeholder:"FILE" help:"Trust these certificates, in place of the system's."`
	TLSCert string `name:"tls-cert" env:"TWINFEED_KAFKA_TLS_CERT" placeholder:"FILE" help:"The client's certificate."`
	TLSKey  string `name:"tls-key" env:"TWINFEED_KAFKA_TLS_KEY" placeholder:"FILE" help:"Its key."`

	SASL         string `name:"sasl" env:"TWINFEED_KAFKA_SASL" enum:"plain,scram-sha-256,scram-sha-512," default:"" placeholder:"MECHANISM" help:"plain, scram-sha-256 or scram-sha-512."`
	SASLUser     string `name:"sasl-user" env:"TWINFEED_KAFKA_SASL_USER" help:"The user to sign in as."`
	SASLPassword string `name:"sasl-password" env:"TWINFEED_KAFKA_SASL_PASSWORD" help:"Their password. Prefer the variable, which other users of the machine cannot see."`
}

func (s *Settings) usesTLS() bool { return s.TLS || s.TLSCA != "" || s.TLSCert != "" || s.TLSKey != "" }

// connecting says how to reach the brokers.
func (s *Settings) connecting() ([]kgo.Opt, error) {
	options := []kgo.Opt{kgo.SeedBrokers(s.Brokers...), kgo.ClientID("twinfeed")}
	switch {
	case s.DeadLetterTopic == s.Topic:
		return nil, errors.New("--dead-letter-topic must differ from --topic")
	case (s.SASL == "") != (s.SASLUser == ""):
		return nil, errors.New("--sasl and --sasl-user go together")
	case s.SASL == "plain":
		options = append(options, kgo.SASL(plain.Auth{User: s.SASLUser, Pass: s.SASLPassword}.AsMechanism()))
	case s.SASL == "scram-sha-256":
		options = append(options, kgo.SASL(scram.Auth{User: s.SASLUser, Pass: s.SASLPassword}.AsSha256Mechanism()))
	case s.SASL == "scram-sha-512":
		options = append(options, kgo.SASL(scram.Auth{User: s.SASLUser, Pass: s.SASLPassword}.AsSha512Mechanism()))
	}
	if !s.usesTLS() {
		return options, nil
	}
	config, err := s.tlsConfig()
	return append(options, kgo.DialTLSConfig(config)), err
}

func (s *Settings) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if s.TLSCA != "" {
		certificates, err := os.ReadFile(s.TLSCA)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("--tls-ca: %s holds no certificate in PEM form", s.TLSCA)
		}
	}
	if s.TLSCert != "" || s.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
