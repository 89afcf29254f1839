# shellcheck shell=bash
# Three hosts on this machine, 10.77.0.1 to 10.77.0.3. Each is a network namespace with a cable to a bridge, which
# lies in a fourth namespace with the launcher. None has a route to anywhere else. It needs root and Open MPI.
# shellcheck disable=SC2154 # root and scratch come from scripts/common.sh

export TEST_NETWORK=halo-$$
switch=$TEST_NETWORK-switch
subnet=10.77.0
namespaces=()

add_namespace() {
    ip netns add "$1"
    namespaces+=("$1")
    ip -n "$1" link set lo up
}

add_bridge() {
    ip -n "$switch" link add "$1" up type bridge
}

make_network() {
    local host
    add_namespace "$switch"
    add_bridge lan
    ip -n "$switch" address add $subnet.254/24 dev lan
    for host in 1 2 3; do
        add_namespace "$TEST_NETWORK-$host"
        ip -n "$switch" link add "cable$host" up master lan type veth peer name eth0 netns "$TEST_NETWORK-$host"
        ip -n "$TEST_NETWORK-$host" address add "$subnet.$host/24" dev eth0
        ip -n "$TEST_NETWORK-$host" link set eth0 up
    done
}

# Whatever runs in these namespaces was started from here.
remove_network() {
    local namespace
    for namespace in "${namespaces[@]}"; do
        ip netns pids "$namespace" | xargs -r kill -KILL 2>/dev/null || true
        ip netns delete "$namespace"
    done
}

# delay_cable HOST MILLISECONDS: each way. It runs in user space, because not every kernel has netem.
delay_cable() {
    local tap
    add_bridge detour
    for tap in near:detour far:lan; do
        ip -n "$switch" tuntap add "${tap%:*}" mode tap
        ip -n "$switch" link set "${tap%:*}" up master "${tap#*:}"
    done
    ip -n "$switch" link set "cable$1" master detour
    ip netns exec "$switch" vde_switch --daemon --hub --tap near --sock "$scratch/hub" </dev/null
    ip netns exec "$switch" setsid -f sh -c "sleep infinity | wirefilter -v '$scratch/hub:tap://far' -d $2" \
        </dev/null >"$scratch/wirefilter.log" 2>&1
}

# on_hosts HOSTS RANKS-ON-EACH [MPIEXEC-ARGUMENT...] PROGRAM [ARGUMENT...]: the ranks inherit the environment.
on_hosts() {
    local hosts
    hosts=$(seq -s , -f "$subnet.%g:$2" "$1")
    OMPI_MCA_btl_tcp_if_include=$subnet.0/24 OMPI_MCA_oob_tcp_if_include=$subnet.0/24 OMPI_MCA_btl=self,vader,tcp \
        PRTE_MCA_oob_tcp_if_include=$subnet.0/24 PRTE_MCA_prte_if_include=$subnet.0/24 UCX_NET_DEVICES=eth0 \
        ip netns exec "$switch" timeout -k 5 1800 mpiexec --mca plm_rsh_agent "$root/tests/hosts/enter" \
        --mca plm_rsh_no_tree_spawn 1 --host "$hosts" -n $(($1 * $2)) "${@:3}" </dev/null
}
