#include "windows_system.hpp"

#include <algorithm>

#include "linkclash/base/text.hpp"

namespace linkclash::loader {
namespace {

constexpr std::string_view known =
    "api-ms-* ext-ms-* advapi32 bcrypt bcryptprimitives cfgmgr32 clbcatq combase comctl32 comdlg32 coml2 crypt32 "
    "difxapi gdi32 gdiplus imagehlp imm32 kernel32 kernelbase msctf msvcp_win msvcrt normaliz nsi ntdll ole32 "
    "oleaut32 psapi rpcrt4 sechost setupapi shcore shell32 shlwapi ucrtbase user32 win32u wintrust wldap32 ws2_32";

constexpr std::string_view usual =
    "activeds adsldpc authz avicap32 avifil32 avrt bluetoothapis bthprops cabinet comsvcs coremessaging credui "
    "cryptbase cryptnet cryptsp cryptui d2d1 d3d8 d3d9 d3d10* d3d11* d3d12* d3dcompiler_47 dbgcore dbgeng dbghelp "
    "dcomp ddraw devobj dhcpcsvc* dinput* directml dnsapi dsound dsparse dwmapi dwrite dxcore dxgi dxva2 elscore "
    "esent evr faultrep fltlib fontsub fwpuclnt glu32 hid httpapi icm32 icu icuin icuuc iphlpapi ksuser ktmw32 "
    "logoncli lz32 magnification mapi32 mf mfcore mfplat mfplay mfreadwrite mfsensorgroup mlang mmdevapi mpr mprapi "
    "msacm32 msasn1 mscms mscoree msdmo msi msimg32 msvcp60 msvfw32 mswsock ncrypt netapi32 netutils newdev ntdsapi "
    "odbc32 odbccp32 oleacc oledlg opengl32 pdh powrprof propsys quartz query qwave rasapi32 rstrtmgr rtutils samcli "
    "schannel secur32 security sensapi sfc shfolder slc srvcli sspicli tbs tdh uiautomationcore urlmon userenv usp10 "
    "uxtheme version virtdisk webservices websocket wer wevtapi windowscodecs winhttp wininet winmm winscard winspool "
    "winsta winusb wkscli wlanapi wsock32 wtsapi32 xinput1_4 xinput9_1_0 xmllite xolehlp concrt140 mfc140* msvcp140 "
    "msvcp140_? msvcp140_atomic_wait msvcp140_codecvt_ids vcamp140 vccorlib140 vcomp140 vcruntime140 vcruntime140_1 "
    "vcruntime140_threads";

constexpr std::string_view installed =
    "amdhip64* msmpi msvcp90 msvcp100 msvcp110 msvcp120 msvcr90 msvcr100 msvcr110 msvcr120 nvapi* nvcuda nvcuvid "
    "nvencodeapi* nvml opencl vcomp90 vcomp100 vcomp110 vcomp120 vulkan-1 wpcap ze_loader";

bool lists(std::string_view patterns, std::string_view name) {
  const std::string_view stem = name.substr(0, name.rfind('.'));
  return std::ranges::any_of(split(patterns, ' '),
                             [stem](std::string_view pattern) { return matches_pattern(pattern, stem); });
}

}  // namespace

bool is_known_dll(std::string_view name) { return lists(known, name); }
bool is_in_system32(std::string_view name) { return is_known_dll(name) || lists(usual, name); }
bool is_installed_into_system32(std::string_view name) { return lists(installed, name); }

}  // namespace linkclash::loader
