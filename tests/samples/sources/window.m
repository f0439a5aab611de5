// One Objective-C class. Class names are global to a process, whatever the linker hides.

__attribute__((objc_root_class))
@interface SampleWindow
@end

@implementation SampleWindow
@end

static int work(void) { return 1; }
