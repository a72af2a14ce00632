//! Which addresses are on the open internet. A stranger names the URL of a client's document, and
//! must not reach this machine or its network through it.

use std::net::IpAddr;

use ipnet::IpNet;

/// This is all of IPv6 that is routed. It leaves out every way of writing an IPv4 address but 6to4
/// and Teredo.
const GLOBAL_UNICAST: &str = "2000::/3";
/// These are IANA's special-purpose addresses, multicast, and Azure's host agent.
const SPECIAL: [&str; 19] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "168.63.129.16/32",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

pub(super) fn is_public(address: IpAddr) -> bool {
    let is_in = |network: &str| {
        network.parse::<IpNet>().expect("the table has only networks").contains(&address)
    };
    (address.is_ipv4() || is_in(GLOBAL_UNICAST)) && !SPECIAL.into_iter().any(is_in)
}

#[test]
fn only_addresses_of_the_open_internet_are_public() {
    let public =
        "1.1.1.1 100.63.255.255 100.128.0.0 172.15.0.1 172.32.0.1 223.255.255.1 2606:4700::1";
    let private = "0.0.0.0 10.1.2.3 100.100.100.200 127.0.0.2 169.254.169.254 172.31.0.1 192.168.0.1 \
        198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 \
        2002:a00:1:: 2001::1 fd00:ec2::254 fe80::1 ff02::1";
    for (addresses, expected) in [(public, true), (private, false)] {
        for address in addresses.split(' ') {
            assert_eq!(address.parse().map(is_public), Ok(expected), "{address}");
        }
    }
}
