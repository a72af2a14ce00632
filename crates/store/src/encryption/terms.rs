//! Encrypts 64-bit terms, for which AES's block is too wide, with NIST's FF1 (SP 800-38G).

use aes_gcm::aes::Aes256;
use aes_gcm::aes::cipher::{BlockCipherEncrypt, KeyInit};
use fpe::ff1::{FF1, NumeralString, Operations};

use super::key::Key;

/// Stores of this format and later use FF1.
pub(crate) const FIRST_FF1_FORMAT: i64 = 2;
const RADIX: u32 = 2;
const IS_VALID: &str = "64 binary digits are a valid input to FF1";

pub(super) struct TermCipher {
    ff1: FF1<Aes256>,
    format_1: Aes256,
}

impl TermCipher {
    pub(super) fn new(key: &Key) -> Self {
        Self {
            ff1: FF1::new(&key.derive("terms ff1"), RADIX).expect(IS_VALID),
            format_1: Aes256::new(&key.derive("terms").into()),
        }
    }

    pub(super) fn encrypt(&self, term: u64) -> u64 {
        self.ff1.encrypt(&[], &Bits(term)).expect(IS_VALID).0
    }

    /// `format` is that of the store which holds the value.
    pub(super) fn decrypt(&self, stored: u64, format: i64) -> u64 {
        if format >= FIRST_FF1_FORMAT {
            return self.ff1.decrypt(&[], &Bits(stored)).expect(IS_VALID).0;
        }
        // Format 1 used ten Feistel rounds of AES. They are only ever undone, to migrate or back it up.
        let undo_round = |state: u64, round: u128| {
            let mut block = (round << 32 | u128::from(state as u32)).to_le_bytes();
            self.format_1.encrypt_block((&mut block).into());
            state.rotate_left(32) ^ u64::from(u128::from_le_bytes(block) as u32)
        };
        (0..10).rev().fold(stored, undo_round).rotate_left(32)
    }
}

/// An integer as a string of binary digits, the most significant first. The strings that come with
/// `fpe` are of any length and compute with big integers, which takes five times as long.
struct Bits<T>(T);

impl NumeralString for Bits<u64> {
    type Ops = Bits<u32>;

    fn is_valid(&self, radix: u32) -> bool {
        radix == RADIX
    }

    fn numeral_count(&self) -> usize {
        64
    }

    fn split(&self) -> (Bits<u32>, Bits<u32>) {
        (Bits((self.0 >> 32) as u32), Bits(self.0 as u32))
    }

    fn concat(high: Bits<u32>, low: Bits<u32>) -> Self {
        Self(u64::from(high.0) << 32 | u64::from(low.0))
    }
}

impl Operations for Bits<u32> {
    type Bytes = [u8; 4];

    fn numeral_count(&self) -> usize {
        32
    }

    fn to_be_bytes(&self, _radix: u32, _length: usize) -> [u8; 4] {
        self.0.to_be_bytes()
    }

    fn add_mod_exp(self, other: impl Iterator<Item = u8>, _radix: u32, _digits: usize) -> Self {
        Self(self.0.wrapping_add(low_32_bits(other)))
    }

    fn sub_mod_exp(self, other: impl Iterator<Item = u8>, _radix: u32, _digits: usize) -> Self {
        Self(self.0.wrapping_sub(low_32_bits(other)))
    }
}

fn low_32_bits(big_endian: impl Iterator<Item = u8>) -> u32 {
    big_endian.fold(0, |bits, byte| bits << 8 | u32::from(byte))
}

/// Stores hold these values, so they must never change. Those of format 1 are from its own code, and
/// those of FF1 from `fpe` with its own `FlexibleNumeralString`.
#[test]
fn known_answers() {
    let cipher = TermCipher::new(&Key([1; 32]));
    for (term, format_1, ff1) in [
        (0, 0x2cce_a327_1cec_399f, 0x4791_e4c8_f95b_ea7b),
        (1, 0x69d8_9b84_6a9f_a3a9, 0x5fa2_0ea5_ad52_0fb7),
        (u64::MAX, 0x869f_7131_8dee_f2f3, 0x917f_1578_cc96_0d15),
        (0x0123_4567_89ab_cdef, 0x079e_8810_9983_0560, 0x3d89_d784_0025_0b8b),
    ] {
        assert_eq!(cipher.encrypt(term), ff1);
        assert_eq!([cipher.decrypt(format_1, 1), cipher.decrypt(ff1, 2)], [term; 2]);
        assert_ne!(TermCipher::new(&Key([2; 32])).encrypt(term), ff1);
    }
}
