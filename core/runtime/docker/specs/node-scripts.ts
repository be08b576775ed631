import { SAMPLE_IMAGE } from '../../../autopilot/samples.ts';
import { minorOf } from '../../../gke/catalog/versions.ts';
import { KIB, MIB } from '../../../gke/quantity.ts';
import { AGENT_NAME } from '../../../protocol/agent.ts';
import type { NodeSpec, Placement } from '../../runtime.ts';
import { addressOf } from '../addresses.ts';
import { addonImages, PAUSE_IMAGE } from '../image-names.ts';
import { FORGET_STEP } from '../registry/node-scripts.ts';
import { IDENTITY_STEP } from './node-identity.ts';
import { BRIDGE_STEP, resolverStep, ROUTES_STEP, sourceStep } from './node-network.ts';
import { AGENT_DIRS, ARCHIVES_DIR, K3S_DIR, systemArchive } from './plan.ts';
import { VERSION_STEP } from './version.ts';

// These run under BusyBox's ash, with only the tools that the k3s image has.

export const START_SCRIPT = '/etc/drydock/start.sh';
export const LINK_SCRIPT = '/etc/drydock/link-images.sh';

/** The kubelet evicts pods below this much free disk. k3s's own 5% of a laptop's disk is far too soon. */
export const DISK_MARGIN_BYTES = 256 * MIB;

const CGROUP_STEP = `
# On cgroup v2 a group cannot both hold processes and hand controllers down. Never in the host's namespace.
if [ "$(cat /proc/self/cgroup)" = "0::/" ]; then
  mkdir -p /sys/fs/cgroup/init
  for pid in $(cat /sys/fs/cgroup/cgroup.procs); do
    echo "$pid" 2>/dev/null >/sys/fs/cgroup/init/cgroup.procs || true
  done
  for controller in $(cat /sys/fs/cgroup/cgroup.controllers); do
    echo "+$controller" >/sys/fs/cgroup/cgroup.subtree_control || echo "drydock: no $controller controller" >&2
  done
fi`;

/** What containerd has on GKE's nodes, and so every pod. */
const OPEN_FILES = 1_048_576;

const HOST_STEP = `
# Pods inherit this limit, which Docker 29 leaves at 1024. A rootless engine cannot go past its own hard limit.
ulimit -n ${OPEN_FILES} 2>/dev/null || ulimit -n "$(ulimit -Hn)"

# While it sees this device, the kubelet asks the zfs command about its disk, and ends because there is none.
if [ -e /dev/zfs ]; then
  umount /dev/zfs 2>/dev/null || true
  rm -f /dev/zfs || echo "drydock: cannot hide /dev/zfs" >&2
fi

# The kernel lets a pod with hostUsers: false mount proc and sysfs only if the node has one of each with nothing
# mounted over its files. The usual two are about to be covered.
for type in proc sysfs; do
  mkdir -p /run/drydock/$type
  mount -t $type $type /run/drydock/$type || echo "drydock: pods cannot have user namespaces" >&2
done`;

function sizeStep({ capacity }: NodeSpec): string {
  const cpus = Math.ceil(capacity.cpuMillis / 1000);
  return `
# The kubelet takes the machine's size from /proc/meminfo and from the cpuN folders in sysfs.
sed 's/^MemTotal:.*/MemTotal: ${Math.floor(capacity.memoryBytes / KIB)} kB/' /proc/meminfo >/run/meminfo
mount --bind /run/meminfo /proc/meminfo || echo "drydock: cannot set the node's memory" >&2
system=/sys/devices/system
if { [ ! -d $system/node ] || mount -t tmpfs tmpfs $system/node; } && mount -t tmpfs tmpfs $system/cpu; then
  cpus=0
  while [ $cpus -lt ${cpus} ]; do folders="$folders $system/cpu/cpu$cpus"; cpus=$((cpus + 1)); done
  mkdir $folders
  echo 0-${cpus - 1} >$system/cpu/online
else
  echo "drydock: cannot set the node's CPUs" >&2
  cpus=$(grep -c ^processor /proc/cpuinfo)
fi`;
}

function reservationStep({ room }: NodeSpec): string {
  return `
# Reserve all that exceeds the room that pods have on GKE. Measured here, since reserving more than there is ends the kubelet.
excess() { echo $(($1 > $2 ? $1 - $2 : 0)); }
memory=$(awk '/^MemTotal:/ { print $2 }' /proc/meminfo)
disk=$(df -Pk ${AGENT_DIRS.kubelet} | awk 'NR == 2 { print $2 }')
mkdir -p ${K3S_DIR}/agent/etc/kubelet.conf.d
cat >${K3S_DIR}/agent/etc/kubelet.conf.d/50-drydock.conf <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
kubeReserved:
  cpu: "$(excess $((cpus * 1000)) ${room.cpuMillis})m"
  memory: "$(excess $((memory * 1024)) ${room.memoryBytes})"
  ephemeral-storage: "$(excess $((disk * 1024)) ${room.ephemeralStorageBytes + DISK_MARGIN_BYTES})"
END`;
}

function acceleratorStep({ extendedResources }: NodeSpec): string {
  if (Object.keys(extendedResources).length === 0) return '';
  return `
# A kubelet that finds this folder empty takes its machine for a new one, and sets the Node's GPUs and TPUs to zero.
mkdir -p ${AGENT_DIRS.kubelet}/device-plugins/drydock`;
}

/** Branches of the `case` on a line of containerd's log. */
function onFailedPull(images: string[], command: string): string {
  return images.map((image) => `*PullImage*'${image}\\" failed'*) ${command} ;;`).join(' ');
}

function imagesStep({ version }: NodeSpec): string {
  const addons = addonImages(minorOf(version));
  return `
sh ${LINK_SCRIPT} ${systemArchive([PAUSE_IMAGE])}
# Importing takes seconds, and few nodes run an add-on or a sample. One that cannot pull its image takes the engine's copy.
link_addons() {
  # A new cluster's pods can come before Drydock has finished that copy.
  until [ -s ${ARCHIVES_DIR}/${systemArchive(addons)}.stamp ]; do sleep 1; done
  sh ${LINK_SCRIPT} ${systemArchive(addons)}
}
(tail -n 0 -F ${K3S_DIR}/agent/containerd/containerd.log 2>/dev/null | {
  while read -r line; do
    case $line in
    ${onFailedPull([SAMPLE_IMAGE], `sh ${LINK_SCRIPT} ${systemArchive([SAMPLE_IMAGE])} || true`)}
    ${onFailedPull(addons, '[ -n "$linking" ] || link_addons & linking=yes')}
    esac
  done
} &)
${FORGET_STEP}
`;
}

/** How a container's id starts the machine id that its kubelet reports. */
export function machineIdPrefix(containerId: string): string {
  return containerId.slice(0, 16);
}

export const MACHINE_ID_PREFIX_FILE = '/etc/drydock/machine-id-prefix';

export function startScript(node: NodeSpec, placement: Placement): string {
  return `set -e
${CGROUP_STEP}
${HOST_STEP}
${BRIDGE_STEP}
# The network's rules take as long as all the rest, so the two go side by side.
{
${ROUTES_STEP}
${resolverStep(addressOf(placement, 'resolver'))}
${sourceStep(addressOf(placement, AGENT_NAME))}
. ${IDENTITY_STEP}
} &
network=$!
${sizeStep(node)}
${reservationStep(node)}${acceleratorStep(node)}
${VERSION_STEP}

# A new machine id makes the kubelet report at once, which tells this start's Ready from an earlier one's.
printf '%s%.16s\\n' "$(cat ${MACHINE_ID_PREFIX_FILE})" "$(tr -d - </proc/sys/kernel/random/uuid)" >/etc/machine-id

mount --make-rshared / || echo "drydock: pods cannot use mount propagation" >&2
${imagesStep(node)}
wait $network
exec /bin/k3s agent "$@"
`;
}

/**
 * Offers k3s the archive named in its argument, and those that earlier releases loaded. An archive is complete once it has a stamp.
 * The stamp goes into the link's name, because k3s passes over a known file whose size has not changed.
 */
export const LINK_SCRIPT_TEXT = `set -e
images=${K3S_DIR}/agent/images
mkdir -p $images
[ -e $images/.cache.json ] || : >$images/.cache.json
for link in $images/*.tar; do [ -e "$link" ] || rm -f "$link"; done

cd ${ARCHIVES_DIR}
for stamp in "$1.stamp" loaded-*.stamp; do
  [ -s "$stamp" ] || continue
  name=\${stamp%.stamp}
  link=$images/$name.$(cat "$stamp").tar
  [ ! -L "$link" ] || continue
  rm -f $images/"$name".*.tar
  ln -sf "${ARCHIVES_DIR}/$name.tar" "$link"
done
`;
